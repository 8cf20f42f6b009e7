package nildb

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/chaintool-go/chaintool/internal/must"
	"github.com/chaintool-go/chaintool/internal/testchain"
	"github.com/chaintool-go/chaintool/vault/nildb/nildbtest"
)

// The vectors were made by the official libraries, with the keys 1 and 2.
const (
	builderDID = "did:key:zQ3shVc2UkAfJCdc1TR8E66J85h48P43r93q8jGPkPpjF9Ef9"
	nodeKey    = "02c6047f9441ed7d6d3045406e95c07cd85c778e4b8cef3ca7abac09b95c709ee5"
	nodeDID    = "did:key:zQ3shajmTb29MxR6htjD79Hdo6vneJLvyKCzZSRcawNWks9JC"
)

func TestTokenVector(t *testing.T) {
	key := crypto.ToECDSAUnsafe(common.LeftPadBytes([]byte{1}, 32))
	if builder, node := DID(crypto.CompressPubkey(&key.PublicKey)), DID(common.FromHex(nodeKey)); builder != builderDID || node != nodeDID {
		t.Errorf("DIDs = %s, %s", builder, node)
	}
	nonce := [16]byte{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}
	token, err := signToken(key, nodeDID, "/nil/db/data/read", time.Unix(1700000030, 0), nonce)
	const want = "2179cec978d06d2e9fe67f8c4f545c3059bf519bd111b7e7ecb4118fc261db21"
	if got := fmt.Sprintf("%x", sha256.Sum256([]byte(token))); err != nil || got != want {
		t.Errorf("token %s has hash %s, %v", token, got, err)
	}
}

func TestShareVectors(t *testing.T) {
	const refused = "(refused)"
	for encoded, want := range map[string]string{
		"I6FR4A== 1UdtoQ== 96dYJQ==":             "Add",
		"zQ== FA== 2A==":                         "",
		"KGfaf3rgBw== eOhjpXjqxw== Ued6c25mrw==": "héllo",
		"rfExyNEIr0up UGhVEqcSzAgL /Z5k2nYaY0Oi": refused, // the integer 7
		"I6FR4A== 1UdtoQ==":                      refused,
		"I6FR4A== 1UdtoQ== 2A==":                 refused,
	} {
		var shares []Share
		for share := range strings.FieldsSeq(encoded) {
			decoded, _ := base64.StdEncoding.DecodeString(share)
			shares = append(shares, Share{decoded})
		}
		got, err := Join(shares)
		if err != nil {
			got = refused
		}
		if got != want {
			t.Errorf("Join(%s) = %q, want %q", encoded, got, want)
		}
	}
}

func TestOfficialPackagesAgree(t *testing.T) {
	key, _ := crypto.GenerateKey()
	long := "xx" + strings.Repeat("é😀", 3000)
	input := struct {
		Token, Builder, Node string
		Chunks               []string
		Shares               [][]Share
	}{Builder: DID(crypto.CompressPubkey(&key.PublicKey)), Node: nodeDID, Chunks: append(Chunks(long), strings.Repeat("a", maxChunkBytes))}
	input.Token, _ = Token(key, nodeDID, "/nil/db/data/create")
	for _, chunk := range input.Chunks {
		shares, _ := Split(chunk, 3, rand.Reader)
		input.Shares = append(input.Shares, shares)
	}
	stdin, _ := json.Marshal(input)
	stdout := testchain.NodeJS(t, `
		import { readFileSync } from 'node:fs';
		import { ClusterKey, decrypt, encrypt } from '@nillion/blindfold';
		import { Validator } from '@nillion/nuc';
		const input = JSON.parse(readFileSync(0, 'utf8'));
		const accepts = (audience) => Validator.parse(input.Token, {
			rootIssuers: [input.Builder], params: { tokenRequirements: { type: 'invocation', audience } },
		}).then(() => true, () => false);
		const key = await ClusterKey.generate({ nodes: [{}, {}, {}] }, { store: true });
		console.log(JSON.stringify({
			accepted: await accepts(input.Node),
			acceptedElsewhere: await accepts(input.Builder),
			decoded: await Promise.all(input.Shares.map((shares) => decrypt(key, shares.map((s) => s['%share'])))),
			shares: await Promise.all(input.Chunks.map(async (c) => (await encrypt(key, c)).map((s) => ({ '%share': s })))),
		}));`, stdin)
	var got struct {
		Accepted, AcceptedElsewhere bool
		Decoded                     []string
		Shares                      [][]Share
	}
	if err := json.Unmarshal(stdout, &got); err != nil {
		t.Fatalf("%v: %s", err, stdout)
	}
	if !got.Accepted || got.AcceptedElsewhere {
		t.Errorf("the token is accepted by its node: %t, by another: %t", got.Accepted, got.AcceptedElsewhere)
	}
	if !slices.Equal(got.Decoded, input.Chunks) || strings.Join(Chunks(long), "") != long {
		t.Error("blindfold reads other text from our shares")
	}
	for i, want := range input.Chunks {
		if chunk, err := Join(got.Shares[i]); err != nil || chunk != want {
			t.Errorf("chunk %d: we read other text from blindfold's shares: %v", i, err)
		}
	}
}

func TestWaitsForACollectionThatIsBeingCreated(t *testing.T) {
	fake := nildbtest.Start(t)
	fake.CreateSlowly(2)
	node := must.Get(Dial(t.Context(), must.Get(url.Parse(fake.URL)), must.Get(crypto.GenerateKey())))
	collection := Collection{ID: "0ba74351-5600-4266-a459-2164a011ff51", Name: "test", Schema: json.RawMessage(`{"type":"array"}`)}
	if _, err := node.Find(t.Context(), collection, map[string]any{}, 1, new([]any)); err != nil {
		t.Error(err)
	}
	err := node.Create(t.Context(), collection, []any{map[string]string{"_id": "a-secret"}})
	if err == nil || !strings.Contains(err.Error(), "400 DataValidationError") || strings.Contains(err.Error(), "a-secret") {
		t.Errorf("a record that the node refuses: %v", err)
	}
}
