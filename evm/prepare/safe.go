package prepare

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/crypto"
)

func safeBatch(l *link, now time.Time) *SafeBatch {
	batch := &SafeBatch{
		Version:   "1.0",
		ChainID:   strconv.FormatUint(l.ChainID, 10),
		CreatedAt: now.UnixMilli(),
		Meta:      SafeMeta{Name: "chaintool", CreatedFromSafeAddress: l.From.Hex()},
	}
	for _, c := range l.Calls {
		batch.Transactions = append(batch.Transactions, SafeCall{To: c.To.Hex(), Value: c.Value.ToInt().String(), Data: c.Data.String()})
	}
	file, _ := json.Marshal(batch) // strings and one integer always marshal
	batch.Meta.Checksum = safeChecksum(file)
	return batch
}

// safeChecksum is the Transaction Builder's hash of a file that has no checksum yet.
func safeChecksum(file []byte) string {
	var batch map[string]any
	_ = json.Unmarshal(file, &batch) // we wrote it
	batch["meta"].(map[string]any)["name"] = nil
	var b strings.Builder
	writeForChecksum(&b, batch)
	return crypto.Keccak256Hash([]byte(b.String())).Hex()
}

// writeForChecksum gives an object as its sorted keys and then its values, each followed by a comma.
func writeForChecksum(b *strings.Builder, value any) {
	switch v := value.(type) {
	case []any:
		b.WriteByte('[')
		for i, item := range v {
			if i > 0 {
				b.WriteByte(',')
			}
			writeForChecksum(b, item)
		}
		b.WriteByte(']')
	case map[string]any:
		keys := slices.Sorted(maps.Keys(v))
		b.WriteByte('{')
		writeForChecksum(b, keys)
		for _, key := range keys {
			writeForChecksum(b, v[key])
			b.WriteByte(',')
		}
		b.WriteByte('}')
	default:
		var scalar strings.Builder
		encoder := json.NewEncoder(&scalar)
		encoder.SetEscapeHTML(false) // as JavaScript writes it
		_ = encoder.Encode(v)
		b.WriteString(strings.TrimSuffix(scalar.String(), "\n"))
	}
}
