package vault_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/must"
	"github.com/chaintool-go/chaintool/internal/testchain"
	"github.com/chaintool-go/chaintool/vault"
	"github.com/chaintool-go/chaintool/vault/nildb/nildbtest"
)

var builderKey = strings.Repeat("a1", 32)

func cluster(t *testing.T) (nodes []*nildbtest.Node, opts vault.Options) {
	opts.Nillion.Key = builderKey
	for range 3 {
		node := nildbtest.Start(t)
		nodes, opts.Nillion.Nodes = append(nodes, node), append(opts.Nillion.Nodes, node.URL)
	}
	return nodes, opts
}

func stored(node *nildbtest.Node) (count int) {
	node.Inspect(func(_ string, documents map[string]nildbtest.Document) { count += len(documents) })
	return count
}

func sync(t *testing.T, h *vault.History) {
	t.Helper()
	if err := h.Sync(t.Context()); err != nil {
		t.Fatal(err)
	}
}

func firstShare(d nildbtest.Document) map[string]any {
	return d["parts"].([]any)[0].(map[string]any)["p"].(map[string]any)
}

func TestNewMachineReadsTheHistoryBack(t *testing.T) {
	nodes, opts := cluster(t)
	first, h := open(t, opts)
	long := strings.Repeat("geheimnis 😀 ", 1500)
	note(t, h, "geheimnis")
	note(t, h, long)
	if err := first.Close(); err != nil {
		t.Fatal(err)
	}
	for _, node := range nodes {
		node.Inspect(func(_ string, documents map[string]nildbtest.Document) {
			seen := string(must.Get(json.Marshal(documents)))
			for _, d := range documents {
				seen += string(must.Get(base64.StdEncoding.DecodeString(firstShare(d)["%share"].(string))))
			}
			if strings.Contains(seen, "geheim") || strings.Contains(seen, "default") {
				t.Error("a node can read the history")
			}
		})
	}

	slices.Reverse(opts.Nillion.Nodes)
	_, elsewhere := open(t, opts)
	if got := notes(t, elsewhere, vault.Query{}); !slices.Equal(got, []string{long, "geheimnis"}) {
		t.Errorf("the new machine reads %d other records", len(got))
	}
	otherIdentity, otherKey := opts, opts
	otherIdentity.Identity, otherKey.Nillion.Key = "other", strings.Repeat("b2", 32)
	for _, stranger := range []vault.Options{otherIdentity, otherKey} {
		if _, h := open(t, stranger); len(notes(t, h, vault.Query{})) != 0 {
			t.Error("another identity or key reads the history")
		}
	}
}

func TestOfficialClientReadsOurRecords(t *testing.T) {
	nodes, opts := cluster(t)
	_, h := open(t, opts)
	want := note(t, h, strings.Repeat("héllo 😀 ", 1000))
	sync(t, h)
	input := map[string]any{"key": builderKey, "dbs": opts.Nillion.Nodes}
	nodes[0].Inspect(func(collection string, _ map[string]nildbtest.Document) { input["collection"] = collection })
	stdout := testchain.NodeJS(t, `
		import { readFileSync } from 'node:fs';
		import { Signer } from '@nillion/nuc';
		import { SecretVaultBuilderClient } from '@nillion/secretvaults';
		const { key, dbs, collection } = JSON.parse(readFileSync(0, 'utf8'));
		const signer = Signer.fromPrivateKey(key);
		const client = await SecretVaultBuilderClient.from({ signer, dbs, blindfold: { operation: 'store' } });
		const { data } = await client.findData({ collection, filter: {} });
		console.log(data[0].parts.map((part) => part.p).join(''));`, must.Get(json.Marshal(input)))
	var got vault.Record
	if err := json.Unmarshal(stdout, &got); err != nil || got.ID != want.ID || got.Note != want.Note {
		t.Errorf("the official client reads %.300s: %v", stdout, err)
	}
}

func TestPartialWriteIsFinishedByALaterProcess(t *testing.T) {
	nodes, opts := cluster(t)
	opts.Path = filepath.Join(t.TempDir(), "history.db")
	first, h := open(t, opts)
	note(t, h, "before")
	sync(t, h)
	nodes[1].Fail(http.StatusServiceUnavailable)
	nodes[2].LoseReplies(true)
	note(t, h, "during the outage")
	if err := h.Sync(t.Context()); !fault.Is(err, fault.SourceUnavailable) {
		t.Errorf("Sync = %v", err)
	}
	if found := must.Get(h.Search(t.Context(), vault.Query{})); found.Total != 2 {
		t.Errorf("the local history has %d records", found.Total)
	}
	_ = first.Close()
	if got := []int{stored(nodes[0]), stored(nodes[1]), stored(nodes[2])}; !slices.Equal(got, []int{2, 1, 2}) {
		t.Fatalf("the nodes hold %v records", got)
	}

	nodes[1].Fail(0)
	nodes[2].LoseReplies(false)
	_, elsewhere := open(t, vault.Options{Nillion: opts.Nillion})
	if found := must.Get(elsewhere.Search(t.Context(), vault.Query{})); found.Total != 1 {
		t.Errorf("two shares of three gave %+v", found.Records)
	}
	_, h = open(t, opts)
	note(t, h, "after")
	sync(t, h)
	if got := notes(t, elsewhere, vault.Query{}); !slices.Equal(got, []string{"after", "during the outage", "before"}) {
		t.Errorf("the other machine reads %q", got)
	}
}

func TestOutageEndsWithoutBeingAsked(t *testing.T) {
	nodes, opts := cluster(t)
	nodes[0].Fail(http.StatusPaymentRequired)
	_, h := open(t, opts)
	note(t, h, "kept")
	if found := must.Get(h.Search(t.Context(), vault.Query{})); found.Total != 1 || found.Incomplete == nil {
		t.Errorf("found = %+v", found)
	}
	nodes[0].Fail(0)
	for deadline := time.Now().Add(time.Minute); stored(nodes[0]) == 0; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the record was never sent")
		}
	}
}

func TestAlteredShareIsNotBelieved(t *testing.T) {
	nodes, opts := cluster(t)
	_, h := open(t, opts)
	note(t, h, "sound")
	altered := note(t, h, "pay 1 ETH")
	sync(t, h)
	nodes[1].Inspect(func(_ string, documents map[string]nildbtest.Document) {
		share := firstShare(documents[altered.ID])
		bytes := must.Get(base64.StdEncoding.DecodeString(share["%share"].(string)))
		bytes[1+strings.Index(string(must.Get(json.Marshal(altered))), "1 ETH")] ^= '1' ^ '9'
		share["%share"] = base64.StdEncoding.EncodeToString(bytes)
	})
	_, elsewhere := open(t, opts)
	if found := must.Get(elsewhere.Search(t.Context(), vault.Query{})); found.Total != 1 || found.Records[0].Note != "sound" || found.Incomplete == nil {
		t.Errorf("found = %+v", found)
	}
}

func TestSyncRefillsANodeThatLostItsShares(t *testing.T) {
	nodes, opts := cluster(t)
	_, h := open(t, opts)
	note(t, h, "kept")
	note(t, h, "erased elsewhere")
	sync(t, h)
	other, eraser := open(t, opts)
	must.Get(eraser.Erase(t.Context(), vault.Query{Words: "erased"}))
	_ = other.Close()

	for _, node := range nodes {
		node.Wipe()
		sync(t, h)
		_, elsewhere := open(t, opts)
		if got := notes(t, elsewhere, vault.Query{}); !slices.Equal(got, []string{"kept"}) {
			t.Errorf("a new machine reads %q", got)
		}
	}
}

func TestErasureOutlastsAnOutage(t *testing.T) {
	nodes, opts := cluster(t)
	_, elsewhere := open(t, opts)
	note(t, elsewhere, "from elsewhere")
	sync(t, elsewhere)
	_, h := open(t, opts)
	note(t, h, "from here")
	sync(t, h)

	nodes[2].Fail(http.StatusServiceUnavailable)
	if erased := must.Get(h.Erase(t.Context(), vault.Query{})); erased.Count != 2 || erased.Incomplete == nil {
		t.Errorf("erased = %+v", erased)
	}
	nodes[2].Fail(0)
	sync(t, h)
	if left := stored(nodes[0]) + stored(nodes[1]) + stored(nodes[2]) + len(notes(t, h, vault.Query{})); left != 0 {
		t.Errorf("%d copies are left", left)
	}
}

func TestLongHistoryIsReadOnce(t *testing.T) {
	const count = 1100
	nodes, opts := cluster(t)
	for _, node := range nodes {
		node.SetTick(time.Millisecond)
	}
	// It is written before Nillion is configured, so that it is sent in batches.
	opts.Path = filepath.Join(t.TempDir(), "history.db")
	_, local := open(t, vault.Options{Path: opts.Path})
	for i := range count {
		note(t, local, fmt.Sprint(i))
	}
	writer, h := open(t, opts)
	sync(t, h)
	_ = writer.Close()

	_, elsewhere := open(t, vault.Options{Nillion: opts.Nillion})
	if got := notes(t, elsewhere, vault.Query{}); len(got) != count || got[0] != fmt.Sprint(count-1) {
		t.Fatalf("the new machine reads %d records", len(got))
	}
	requests := func() int { return nodes[0].Requests() + nodes[1].Requests() + nodes[2].Requests() }
	sync(t, elsewhere) // which also waits for its background work
	before := requests()
	notes(t, elsewhere, vault.Query{Limit: 1})
	if made := requests() - before; made != 1 {
		t.Errorf("a second search made %d requests", made)
	}
}

func TestBadSettings(t *testing.T) {
	nodes, good := cluster(t)
	for name, nillion := range map[string]vault.Nillion{
		"one node":   {Key: builderKey, Nodes: good.Nillion.Nodes[:1]},
		"no key":     {Nodes: good.Nillion.Nodes},
		"short key":  {Key: builderKey[:60], Nodes: good.Nillion.Nodes},
		"plain http": {Key: builderKey, Nodes: []string{nodes[0].URL, "http://node.invalid"}},
	} {
		if _, err := vault.New(vault.Options{Nillion: nillion}); !fault.Is(err, fault.InvalidConfig) || strings.Contains(err.Error(), "a1a1") {
			t.Errorf("%s: %v", name, err)
		}
	}
	_, h := open(t, vault.Options{Nillion: vault.Nillion{Key: builderKey, Nodes: []string{nodes[0].URL, nodes[0].URL + "/"}}})
	note(t, h, "secret")
	if err := h.Sync(t.Context()); !fault.Is(err, fault.InvalidConfig) || stored(nodes[0]) != 0 {
		t.Errorf("one node under two URLs: %v", err)
	}
}
