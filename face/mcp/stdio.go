package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/internal/text"
)

const (
	// maxMessageBytes is above the limit on an action's input, whose refusal is the clearer one.
	maxMessageBytes = 2 * action.MaxInputBytes
	// lastAnswers is how long the calls in flight may take once the input has ended.
	lastAnswers = 15 * time.Second
)

// Serve serves the kit on standard input and output, until the input or ctx ends.
func Serve(ctx context.Context, kit *action.Kit, opts Options) error {
	return ServeStreams(ctx, kit, opts, os.Stdin, os.Stdout)
}

// ServeStreams is [Serve] on other streams.
func ServeStreams(ctx context.Context, kit *action.Kit, opts Options, in io.Reader, out io.Writer) error {
	conn := &lines{
		in: bufio.NewReader(text.Reader(in)), out: out, stop: ctx.Done(),
		incoming: make(chan jsonrpc.Message), closed: make(chan struct{}), answered: make(chan struct{}, 1),
		pending: map[jsonrpc.ID]bool{},
	}
	if err := newServer(kit.Session(), opts, nil).Run(ctx, conn); ctx.Err() == nil {
		return err
	}
	return nil
}

// lines is the stdio transport. Unlike the SDK's, it outlives a line that is not a message, and
// answers the calls that it has read before it stops, so that requests can be piped in.
type lines struct {
	in       *bufio.Reader
	stop     <-chan struct{}
	incoming chan jsonrpc.Message
	answered chan struct{}
	closed   chan struct{}
	close    sync.Once

	mu      sync.Mutex
	out     io.Writer
	pending map[jsonrpc.ID]bool
}

func (c *lines) Connect(context.Context) (sdk.Connection, error) {
	go c.receive()
	return c, nil
}

func (c *lines) receive() {
	defer close(c.incoming)
	for {
		line, err := c.readLine()
		if message := c.decode(line); message != nil {
			select {
			case c.incoming <- message:
			case <-c.closed:
				return
			}
		}
		if err != nil {
			c.awaitAnswers()
			return
		}
	}
}

// readLine returns the next line. Of an overlong one it keeps enough to show that it is so.
func (c *lines) readLine() ([]byte, error) {
	var line []byte
	for {
		part, err := c.in.ReadSlice('\n')
		if len(line) <= maxMessageBytes {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

// decode returns the line's message, or tells the client why it has none.
func (c *lines) decode(line []byte) jsonrpc.Message {
	if len(line) > maxMessageBytes {
		c.refuse(jsonrpc.CodeInvalidRequest, fmt.Sprintf("a message may have at most %d bytes", maxMessageBytes))
		return nil
	}
	if len(bytes.TrimSpace(line)) == 0 {
		return nil
	}
	message, err := jsonrpc.DecodeMessage(line)
	if err != nil {
		code := jsonrpc.CodeParseError
		if json.Valid(line) {
			code = jsonrpc.CodeInvalidRequest
		}
		c.refuse(code, "send one JSON-RPC message on each line: "+text.Clean(err.Error(), 200))
		return nil
	}
	if req, ok := message.(*jsonrpc.Request); ok && req.IsCall() && req.Method != methodListen {
		c.mu.Lock()
		c.pending[req.ID] = true
		c.mu.Unlock()
	}
	return message
}

func (c *lines) refuse(code int, message string) {
	_ = c.writeLine(protocolError(code, message)) // broken output ends the session at its next reply
}

// protocolError answers a request whose id is not known.
func protocolError(code int, message string) []byte {
	body, _ := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": nil, "error": jsonrpc.Error{Code: int64(code), Message: message}})
	return body
}

func (c *lines) awaitAnswers() {
	deadline := time.After(lastAnswers)
	for {
		c.mu.Lock()
		waiting := len(c.pending)
		c.mu.Unlock()
		if waiting == 0 {
			return
		}
		select {
		case <-c.answered:
		case <-deadline:
			return
		case <-c.closed:
			return
		}
	}
}

func (c *lines) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case message, ok := <-c.incoming:
		if ok {
			return message, nil
		}
	case <-c.stop:
	case <-c.closed:
	}
	return nil, io.EOF
}

func (c *lines) Write(_ context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err == nil {
		err = c.writeLine(line)
	}
	if response, ok := message.(*jsonrpc.Response); ok {
		c.mu.Lock()
		delete(c.pending, response.ID)
		c.mu.Unlock()
		select {
		case c.answered <- struct{}{}:
		default:
		}
	}
	return err
}

func (c *lines) writeLine(line []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, err := c.out.Write(append(line, '\n'))
	return err
}

func (c *lines) Close() error {
	c.close.Do(func() { close(c.closed) })
	return nil
}

func (*lines) SessionID() string { return "" }
