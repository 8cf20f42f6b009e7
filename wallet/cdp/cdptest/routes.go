package cdptest

import (
	"cmp"
	"crypto/ecdsa"
	"encoding/json"
	"errors"
	"math/big"
	"net/http"
	"strings"

	"github.com/ethereum/go-ethereum/accounts"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/rlp"
	"github.com/ethereum/go-ethereum/signer/core/apitypes"
)

type fields struct {
	Name, Network, Token, Address string
	Message                       any
	Hash, Transaction             hexutil.Bytes
}

func (s *Server) answer(r *http.Request, body []byte) (int, object) {
	var in fields
	if len(body) > 0 && json.Unmarshal(body, &in) != nil {
		return http.StatusBadRequest, problem("invalid_request", "bad body")
	}
	switch r.URL.Path {
	case "/platform/v2/evm/faucet":
		if hash := s.Faucet(in.Network, in.Token, in.Address); hash != "" {
			return http.StatusOK, object{"transactionHash": hash}
		}
		return http.StatusTooManyRequests, problem("faucet_limit_exceeded", "Faucet limit reached.")
	case "/platform/v2/evm/accounts":
		return s.create(in.Name, r.Header.Get("X-Idempotency-Key"))
	}
	rest := strings.TrimPrefix(strings.TrimPrefix(r.URL.Path, "/platform/v2/evm/accounts/"), "by-name/")
	account, route, _ := strings.Cut(rest, "/")
	key := s.keys[account]
	if key == nil {
		return http.StatusNotFound, problem("not_found", "No such account.")
	}
	if route == "" {
		return http.StatusOK, describe(key)
	}
	s.Routes = append(s.Routes, route)
	reply, err := sign(key, route, in, body)
	if err != nil {
		return http.StatusBadRequest, problem("invalid_request", err)
	}
	return http.StatusOK, reply
}

func describe(key *ecdsa.PrivateKey) object {
	return object{"address": crypto.PubkeyToAddress(key.PublicKey).Hex()}
}

func (s *Server) create(name, idempotencyKey string) (int, object) {
	if s.keys[name] != nil {
		return http.StatusConflict, problem("already_exists", "That name is taken.")
	}
	key := s.keys[idempotencyKey]
	if key == nil {
		key, _ = crypto.GenerateKey()
	}
	address := crypto.PubkeyToAddress(key.PublicKey).Hex()
	s.keys[address], s.keys[cmp.Or(name, idempotencyKey, address)] = key, key
	return http.StatusCreated, describe(key)
}

func sign(key *ecdsa.PrivateKey, route string, in fields, body []byte) (_ object, err error) {
	hash := []byte(in.Hash)
	switch route {
	case "sign":
	case "sign/transaction":
		return signTx(key, in.Transaction)
	case "sign/message":
		message, _ := in.Message.(string)
		hash = accounts.TextHash([]byte(message))
	case "sign/typed-data":
		var data apitypes.TypedData
		if err = json.Unmarshal(body, &data); err == nil {
			hash, _, err = apitypes.TypedDataAndHash(data)
		}
	default:
		err = errors.New("no such route")
	}
	if err != nil {
		return nil, err
	}
	signature, err := crypto.Sign(hash, key)
	if err != nil {
		return nil, err
	}
	signature[crypto.RecoveryIDOffset] += 27
	return object{"signature": hexutil.Bytes(signature)}, nil
}

// signTx takes only what CDP documents: type 2, with nine items and no signature.
func signTx(key *ecdsa.PrivateKey, raw []byte) (object, error) {
	var u struct {
		ChainID     *big.Int
		Nonce       uint64
		Tip, FeeCap *big.Int
		Gas         uint64
		To          *common.Address `rlp:"nil"`
		Value       *big.Int
		Data        []byte
		AccessList  types.AccessList
	}
	if len(raw) == 0 || raw[0] != types.DynamicFeeTxType || rlp.DecodeBytes(raw[1:], &u) != nil {
		return nil, errors.New("not an unsigned EIP-1559 transaction")
	}
	tx, err := types.SignNewTx(key, types.LatestSignerForChainID(u.ChainID), &types.DynamicFeeTx{
		ChainID: u.ChainID, Nonce: u.Nonce, GasTipCap: u.Tip, GasFeeCap: u.FeeCap, Gas: u.Gas, To: u.To, Value: u.Value, Data: u.Data, AccessList: u.AccessList,
	})
	if err != nil {
		return nil, err
	}
	signed, err := tx.MarshalBinary()
	return object{"signedTransaction": hexutil.Bytes(signed)}, err
}
