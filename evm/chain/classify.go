package chain

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/ethereum/go-ethereum/common/hexutil"
)

// wireError is a JSON-RPC error object, or the bare string that some gateways send instead.
type wireError struct {
	Code    int
	Message string
	Data    json.RawMessage
}

func (w *wireError) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &w.Message) == nil {
		return nil
	}
	var object struct {
		Code, Data json.RawMessage
		Message    string
	}
	if err := json.Unmarshal(data, &object); err != nil {
		return err
	}
	w.Code, _ = strconv.Atoi(strings.Trim(string(object.Code), `"`))
	w.Message, w.Data = object.Message, object.Data
	return nil
}

// detail returns the error's data as text, from inside any wrapping objects.
func (w *wireError) detail() string {
	data := w.Data
	for range 3 {
		var s string
		if json.Unmarshal(data, &s) == nil {
			return s
		}
		var wrapper struct{ Data, OriginalError json.RawMessage }
		if json.Unmarshal(data, &wrapper) != nil {
			break
		}
		if data = wrapper.Data; data == nil {
			data = wrapper.OriginalError
		}
	}
	return ""
}

// revertData finds the hex in "0x..", "Reverted 0x.." or "err: 0x.. (supplied gas 1)".
func revertData(detail string) []byte {
	for word := range strings.FieldsSeq(detail) {
		if data, err := hexutil.Decode(word); err == nil {
			return data
		}
	}
	return nil
}

func containsAny(s string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(s, p) })
}

// classify reads an error by code and text, since codes are not portable. method is empty when
// the error answers a whole batch. A revert is tested first: its reason may say anything.
func classify(method string, status int, w *wireError) verdict {
	said := strings.ToLower(w.Message + " " + w.detail())
	is := func(codes ...int) bool { return slices.Contains(codes, w.Code) }
	switch {
	case executes(method) && isRevert(w, said):
		return reverted
	case containsAny(said, "batch") && !containsAny(said, "rate limit", "per second"), method == "" && status == http.StatusRequestEntityTooLarge:
		return batchRefused
	case is(4444), containsAny(said, "missing trie node", "historical state", "no state available", "pruned", "archive",
		"state is not available", "state not available", "state unavailable", "state histories", "distance to target block",
		"pruning", "metadata is not found", "data before txnum", "no historical rpc", "lowest height", "trie does not"):
		return pruned
	case containsAny(said, "header not found", "header for hash not found", "unknown block", "block not found", "blockoutofrange",
		"block is out of range", "resource not found", "beyond current head", "after last accepted block", "unfinalized data",
		"not currently canonical", "could not find block", "indexing is in progress", "invalid block height",
		"greater than latest", "height must be less than", "height is not available", "block height passed is invalid"),
		strings.HasPrefix(said, "block ") && strings.Contains(said, "not found"):
		return lagging
	case containsAny(said, "rate limit", "rate-limit", "ratelimit", "too many requests", "per second", "/second", "request rate",
		"requests limited to", "request limit reached", "under too much load"):
		return throttled
	case status == http.StatusRequestEntityTooLarge, containsAny(said, "response too large", "response size", "response is too big"),
		method == "eth_getLogs" && containsAny(said, "range", "more than", "results", "too many", "too large", "blocks", "logs",
			"query timeout", "query timed out", "query exceeds", "limit the query"):
		return tooLarge
	case status == http.StatusPaymentRequired, status == http.StatusUnauthorized:
		return denied
	case status == http.StatusTooManyRequests, is(429, -32005, -32007, -32016),
		strings.Contains(said, "limit exceeded") && !containsAny(said, "gas", "size"):
		return throttled
	case strings.HasPrefix(said, "transaction") && strings.Contains(said, "not found"):
		return rejected
	case is(-32601, -32004, -32001), containsAny(said, "not supported", "unsupported", "not whitelisted", "not included in your",
		"method not found", "method not allowed", "does not exist/is not available", "not available on", "is disabled", "too many arguments"):
		return unsupported
	case status == http.StatusForbidden:
		return denied
	case method == "" && is(-32600):
		return batchRefused
	case is(-32602, -38013, -38014), containsAny(said, "insufficient funds", "insufficient balance", "nonce too", "already known",
		"already imported", "underpriced", "intrinsic gas", "gas limit", "base fee", "fee cap", "invalid sender", "initcode size"):
		return rejected
	default:
		return nodeFailed
	}
}

func isRevert(w *wireError, said string) bool {
	if w.Code == 3 || containsAny(said, "revert", "out of gas", "outofgas", "invalid opcode", "invalid jump", "stack underflow",
		"stack overflow", "stack limit reached", "write protection", "return data out of bounds", "evm error",
		"gas required exceeds", "max call depth", "gas uint64 overflow", "max code size", "invalid code", "vm exception") {
		return true
	}
	// Older Nethermind shares its code with a gateway's time-out, and its text with its own faults.
	return strings.Contains(said, "vm execution error") && containsAny(said, "0x", "instruction", "stack", "jump")
}

// statedCap finds the 10 in "maximum 10 calls in 1 batch": the first number below the size sent.
func statedCap(message string, size int) int {
	if containsAny(strings.ToLower(message), "not supported", "unsupported", "disabled") {
		return 1
	}
	for _, digits := range strings.FieldsFunc(message, func(r rune) bool { return !unicode.IsDigit(r) }) {
		if n, err := strconv.Atoi(digits); err == nil && n > 1 && n < size {
			return n
		}
	}
	return 0
}

// executes reports whether the method runs the EVM, and so can revert.
func executes(method string) bool {
	switch method {
	case "eth_call", "eth_estimateGas", "eth_createAccessList", "eth_sendTransaction", "eth_sendRawTransaction":
		return true
	default:
		return false
	}
}

// repeatable reports whether sending the call twice does no harm.
func repeatable(method string) bool {
	namespace, name, _ := strings.Cut(method, "_")
	return !strings.HasPrefix(name, "send") && slices.Contains([]string{"eth", "net", "web3", "debug", "trace"}, namespace)
}

// universal reports whether every node has the method, so that a refusal can only be of its
// parameters, such as state overrides or the pending block.
func universal(method string) bool {
	return essential(method) || strings.HasPrefix(method, "eth_getBlockBy") || strings.HasPrefix(method, "eth_getTransaction")
}

// essential reports whether a node always has a value to give for the method.
func essential(method string) bool {
	switch method {
	case "eth_chainId", "eth_blockNumber", "eth_call", "eth_estimateGas", "eth_gasPrice", "eth_getLogs",
		"eth_getBalance", "eth_getCode", "eth_getStorageAt", "eth_getTransactionCount", "eth_sendRawTransaction":
		return true
	default:
		return false
	}
}

// slow reports whether a healthy node may take seconds over the method.
func slow(method string) bool {
	return method == "eth_getLogs" || strings.HasPrefix(method, "debug_") || strings.HasPrefix(method, "trace_")
}
