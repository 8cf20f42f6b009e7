// Package demo runs go-ethereum's own node in process, with the demo's contracts deployed.
//
// The chain lives in memory, has no peers, listens on loopback only, and mines each transaction
// before it answers. Start with [Start].
package demo

import (
	"errors"
	"fmt"
	"math/big"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core"
	"github.com/ethereum/go-ethereum/core/rawdb"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/eth"
	"github.com/ethereum/go-ethereum/eth/catalyst"
	"github.com/ethereum/go-ethereum/eth/ethconfig"
	"github.com/ethereum/go-ethereum/ethclient"
	"github.com/ethereum/go-ethereum/node"
	"github.com/ethereum/go-ethereum/p2p"
	"github.com/ethereum/go-ethereum/params"
	"github.com/ethereum/go-ethereum/rpc"
)

// The chain's id and name.
const (
	ChainID = 1337
	Name    = "demo"
)

// Options configures [Start].
type Options struct {
	// Port is the loopback port for JSON-RPC. Zero picks a free one.
	Port int
	// Amsterdam runs that fork's rules in place of Osaka's.
	Amsterdam bool
}

// Chain is a running demo chain.
type Chain struct {
	// URL is the JSON-RPC endpoint. Besides reads and raw transactions it offers debug_traceCall,
	// debug_traceTransaction, and eth_sendTransaction from the three accounts.
	URL string
	// User holds all the tokens at first, Friend none. Deployer made and owns the contracts.
	// Each has 10,000 ETH.
	User, Friend, Deployer Account
	Addresses

	stack   *node.Node
	backend *eth.Ethereum
	beacon  *catalyst.SimulatedBeacon
	rpc     *rpc.Server
	server  *http.Server
	client  *ethclient.Client
	mining  sync.Mutex // one transaction, one block
	signing sync.Mutex // from choosing a nonce until it is used
}

// Start runs a fresh chain. Its contracts have the same addresses every time.
func Start(opts Options) (*Chain, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(opts.Port)))
	if err != nil {
		return nil, err
	}
	c := &Chain{
		URL:      "http://" + listener.Addr().String(),
		User:     newAccount(userKey),
		Friend:   newAccount(friendKey),
		Deployer: newAccount(deployerKey),
	}
	if err := c.startNode(opts); err != nil {
		return nil, errors.Join(fmt.Errorf("starting the demo node: %w", err), listener.Close(), c.Close())
	}
	c.server = &http.Server{
		Handler:           node.NewHTTPHandlerStack(c.rpc, []string{"*"}, []string{"localhost"}, nil, true),
		ReadHeaderTimeout: 10 * time.Second,
	}
	go c.server.Serve(listener) //nolint:errcheck // it returns only once closed
	if err := c.deploy(); err != nil {
		return nil, errors.Join(fmt.Errorf("deploying the demo contracts: %w", err), c.Close())
	}
	return c, nil
}

// Close stops the node and forgets the chain.
func (c *Chain) Close() error {
	var errs []error
	if c.server != nil {
		errs = append(errs, c.server.Close())
	}
	if c.client != nil {
		c.client.Close()
		c.rpc.Stop()
	}
	c.mining.Lock()
	defer c.mining.Unlock()
	if c.stack != nil {
		errs = append(errs, c.stack.Close())
	}
	return errors.Join(errs...)
}

func (c *Chain) startNode(opts Options) (err error) {
	c.stack, err = node.New(&node.Config{P2P: p2p.Config{NoDiscovery: true, NoDial: true}})
	if err != nil {
		return err
	}
	if c.backend, err = eth.New(c.stack, c.config(opts)); err != nil {
		return err
	}
	if err := c.stack.Start(); err != nil {
		return err
	}
	if c.beacon, err = catalyst.NewSimulatedBeacon(0, common.Address{}, c.backend); err != nil {
		return err
	}
	if c.rpc, err = c.newRPCServer(); err != nil {
		return err
	}
	c.client = ethclient.NewClient(rpc.DialInProc(c.rpc))
	return nil
}

func (c *Chain) config(opts Options) *ethconfig.Config {
	rules := *params.AllDevChainProtocolChanges
	rules.ChainID = big.NewInt(ChainID)
	rules.BogotaTime = nil
	if !opts.Amsterdam {
		rules.AmsterdamTime = nil
	}

	alloc := core.SystemContractAllocs()
	for _, account := range c.accounts() {
		alloc[account.Address] = types.Account{Balance: new(big.Int).Mul(big.NewInt(10_000), big.NewInt(params.Ether))}
	}

	config := ethconfig.Defaults
	config.Genesis = &core.Genesis{Config: &rules, GasLimit: config.Miner.GasCeil, Alloc: alloc}
	config.SyncMode = ethconfig.FullSync
	// An archive, so that any block can be read and replayed.
	config.StateScheme, config.NoPruning = rawdb.HashScheme, true
	config.DatabaseCache, config.TrieCleanCache, config.TrieDirtyCache, config.SnapshotCache = 0, 0, 0, 0
	config.LogNoHistory = true
	config.TxPool.NoLocals, config.TxPool.Journal, config.BlobPool.Datadir = true, "", ""
	// Whatever the pool takes is mined, however small its tip or busy the machine.
	config.Miner.GasPrice = big.NewInt(1)
	config.Miner.Recommit = time.Minute
	config.RPCEVMTimeout = time.Minute
	return &config
}
