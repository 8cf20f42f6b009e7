package abi

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/faulttest"
)

func words(numbers ...int64) (data []byte) {
	for _, n := range numbers {
		data = append(data, common.BigToHash(big.NewInt(n)).Bytes()...)
	}
	return data
}

func TestSmallDataHugeValue(t *testing.T) {
	data := slices.Concat(words(32, 1000), bytes.Repeat(words(32_000), 1000), words(1000), make([]byte, 32_000))
	_, err := Unpack(mustTypes(t, "uint256[][]"), data)
	faulttest.Want(t, err, fault.LimitExceeded, "8 times")
	_, err = Unpack(mustTypes(t, "bytes[]"), slices.Concat(words(32, 1000), bytes.Repeat(words(32_000), 1000), words(32_000), make([]byte, 32_000)))
	faulttest.Want(t, err, fault.LimitExceeded)
}

func TestMalformedData(t *testing.T) {
	for types, data := range map[string][]byte{
		"uint256": nil, "uint8": words(256), "int8": words(128), "bool": words(2), "bytes4": words(1),
		"address": bytes.Repeat([]byte{1}, 32), "string": words(32, 33, 0), "bytes": words(1 << 62),
		"uint256[]": words(32, 1<<40), "uint256[1000000]": words(1), "(bool,string)": words(32),
	} {
		_, err := Unpack(mustTypes(t, types), data)
		faulttest.Want(t, err, fault.InvalidInput, "cannot decode")
	}
	if values, err := Unpack(mustTypes(t, "string"), append(words(32, 2), "hi and more"...)); err != nil || values[0] != "hi" {
		t.Errorf("with odd padding: %v, %v", values, err)
	}
}

func TestUnpackLog(t *testing.T) {
	e := MustParse("event E(uint8 a, address indexed b, string indexed c, bool d)")
	topics := []common.Hash{e.Topic(), common.HexToHash(alice), {1}}
	values, err := e.UnpackLog(topics, words(7, 1))
	if want := fmt.Sprint([]any{7, alice, topics[2], true}); err != nil || fmt.Sprint(values) != want {
		t.Fatalf("got %v, %v", values, err)
	}
	_, err = e.UnpackLog(topics[:2], words(7, 1))
	faulttest.Want(t, err, fault.InvalidInput, "2 topics")
}

func TestPackTakesGoValuesAndChecksThem(t *testing.T) {
	data, err := Pack(mustTypes(t, "uint8,bytes32,uint16[2]"), []any{1, common.BigToHash(big.NewInt(2)), []uint64{3, 4}})
	if err != nil || !bytes.Equal(data, words(1, 2, 3, 4)) {
		t.Fatalf("got %x, %v", data, err)
	}
	for types, value := range map[string]any{"uint8": 256, "uint256": (*big.Int)(nil), "address": alice, "bool[2]": []any{true}, "bytes2": []byte{1}, "bool": nil} {
		_, err := Pack(mustTypes(t, types), []any{value})
		faulttest.Want(t, err, fault.InvalidInput)
	}
}

func TestValuesOnTheWire(t *testing.T) {
	balance, _ := new(big.Int).SetString("1234567890123456789", 10)
	values := Values(mustTypes(t, "(uint256 z, string a)[] list, (bool, bytes), fixed168x10 rate"),
		[]any{[]any{[]any{balance, "a\n\u202eb"}}, []any{true, []byte{1}}, big.NewInt(15e9)})
	got, _ := json.Marshal(values)
	want := `[{"name":"list","type":"(uint256,string)[]","value":[{"z":"1234567890123456789","a":"a\\n\\u{202e}b"}]},` +
		`{"name":"","type":"(bool,bytes)","value":[true,"0x01"]},{"name":"rate","type":"fixed168x10","value":"1.5"}]`
	if string(got) != want {
		t.Fatalf("got %s", got)
	}
}

func TestHugeRepliesAreBounded(t *testing.T) {
	holders := slices.Repeat([]any{common.HexToAddress(alice)}, 10_000)
	whole := Values(mustTypes(t, "address[] holders, (uint256, string, bytes) about"),
		[]any{holders, []any{new(big.Int).Lsh(common.Big1, 255), strings.Repeat("é", 50_000), make([]byte, 50_000)}})
	cut, notes := Bound(whole, 8000)
	encoded, _ := json.Marshal(cut)
	if len(encoded) > 8100 || len(encoded) < 7000 || len(notes) != 3 {
		t.Fatalf("%d bytes, notes %q", len(encoded), notes)
	}
	for i, want := range []string{"of 10000 items", "of 50000 characters", "of 50000 bytes"} {
		if !strings.Contains(notes[i], want) {
			t.Errorf("note %q lacks %q", notes[i], want)
		}
	}
	if tiny, _ := Bound(whole, 1); tiny[1].Value.([]any)[0] != whole[1].Value.([]any)[0] || len(whole[0].Value.([]any)) != 10_000 {
		t.Error("a number or the original was cut")
	}
	if same, notes := Bound(whole, 1<<20); notes != nil || !slices.Equal(same[0].Value.([]any), whole[0].Value.([]any)) {
		t.Errorf("cut with room to spare: %q", notes)
	}
}

func FuzzUnpack(f *testing.F) {
	f.Add("(uint8,string)[][2],int16", words(64, 1, 64, 96, 0, 0))
	f.Add("bytes[]", words(32, 1, 32, 1, 0))
	f.Fuzz(func(t *testing.T, types string, data []byte) {
		params, err := ParseTypes(types)
		if err != nil {
			return
		}
		values, err := Unpack(params, data)
		if err != nil {
			return
		}
		Bound(Values(params, values), 100)
		if _, err := Pack(params, values); err != nil {
			t.Fatal(err)
		}
	})
}
