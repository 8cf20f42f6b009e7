package cli

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"

	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/evm/bytecode"
	"github.com/chaintool-go/chaintool/evm/signatures"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/progress"
	"github.com/chaintool-go/chaintool/internal/text"
)

// resultLine is one line of output. Types are canonical lists.
type resultLine struct {
	ID        json.RawMessage `json:"id"`
	Error     *fault.Error    `json:"error,omitempty"`
	Compiler  string          `json:"compiler,omitempty"`
	Functions []functionLine  `json:"functions,omitzero"`
	Events    []eventLine     `json:"events,omitzero"`
	Errors    []errorLine     `json:"errors,omitzero"`
	Fallback  bool            `json:"fallback,omitempty"`
	Receive   bool            `json:"receive,omitempty"`
	Partial   bool            `json:"partial,omitempty"`
}

type functionLine struct {
	Selector        string `json:"selector"`
	Name            string `json:"name,omitempty"`
	Inputs          string `json:"inputs"`
	Outputs         string `json:"outputs"`
	StateMutability string `json:"stateMutability"`
}

type eventLine struct {
	Topic   string `json:"topic"`
	Name    string `json:"name,omitempty"`
	Indexed int    `json:"indexed"`
	Data    string `json:"data"`
}

type errorLine struct {
	Selector string `json:"selector"`
	Name     string `json:"name,omitempty"`
	Inputs   string `json:"inputs"`
}

// analyzeLines answers every line, a bad one with an error. Only lines that cannot be read fail
// the command: a refusal of code that is not for the EVM is an answer.
func (env *environment) analyzeLines(ctx context.Context, source io.Reader, names bool) error {
	if !isTerminal(env.stdout) { // or else the results show the progress
		var done func()
		ctx, done = showProgress(ctx, env.stderr, "analyze")
		defer done()
	}
	out := bufio.NewWriterSize(env.stdout, 64<<10)
	encoder := json.NewEncoder(out)
	scanner := bufio.NewScanner(text.Reader(flushingReader{source, out}))
	scanner.Buffer(make([]byte, 256<<10), maxArtifactBytes)
	number, bad, longest := 0, 0, 0
	var firstBad *fault.Error
	for ctx.Err() == nil && scanner.Scan() {
		if number++; len(bytes.TrimSpace(scanner.Bytes())) == 0 {
			continue
		}
		if size := len(scanner.Bytes()); size > longest {
			longest = size
			debug.SetMemoryLimit(memoryFor(size))
		}
		line, err := analyzeLine(scanner.Bytes(), names)
		if err != nil {
			line.Error = fault.Within(fmt.Sprintf("line %d", number), err)
		}
		if fault.Is(err, fault.InvalidInput) {
			if bad++; bad == 1 {
				firstBad = line.Error
			}
		}
		if err := encoder.Encode(line); err != nil {
			return err
		}
		progress.Report(ctx, number, 0, fmt.Sprintf("%d contracts analysed", number))
	}
	if err := errors.Join(out.Flush(), ctx.Err()); err != nil {
		return err
	}
	switch err := scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fault.New(fault.LimitExceeded, "Give one contract a line.", "line %d is longer than %d bytes", number+1, maxArtifactBytes)
	case err != nil:
		return fault.Wrap(err, fault.InvalidInput, "Give a readable text file.", "cannot read line %d: %v", number+1, err)
	case bad > 0:
		return fault.New(fault.InvalidInput, firstBad.Next, "%d of %d lines are not valid, first %s", bad, number, firstBad.Message)
	}
	return nil
}

// flushingReader flushes the output before it waits for input, so that a program can ask line by line.
type flushingReader struct {
	io.Reader
	out *bufio.Writer
}

func (r flushingReader) Read(p []byte) (int, error) {
	if err := r.out.Flush(); err != nil {
		return 0, err
	}
	return r.Reader.Read(p)
}

func analyzeLine(data []byte, names bool) (resultLine, error) {
	const format = `Write each line as {"id":"…","code":"0x…"}.`
	var in struct {
		ID   json.RawMessage `json:"id"`
		Code *string         `json:"code"`
	}
	err := json.Unmarshal(data, &in)
	line := resultLine{ID: in.ID}
	switch {
	case err != nil:
		return line, fault.Wrap(err, fault.InvalidInput, format, "not a JSON object with a string as code: %v", err)
	case in.Code == nil:
		return line, fault.New(fault.InvalidInput, format, "there is no code field")
	}
	code, err := bytecode.Parse(*in.Code)
	if err != nil {
		return line, err
	}
	r, _, err := bytecode.AnalyzeAny(code)
	if err != nil {
		return line, err
	}
	line.Compiler, line.Fallback, line.Receive, line.Partial = r.Compiler, r.Fallback, r.Receive, r.Partial
	line.Functions, line.Events, line.Errors = []functionLine{}, []eventLine{}, []errorLine{}
	for _, f := range r.Functions {
		line.Functions = append(line.Functions, functionLine{hexutil.Encode(f.Selector[:]), "", f.Inputs, f.Outputs, f.StateMutability})
	}
	for _, e := range r.Events {
		line.Events = append(line.Events, eventLine{hexutil.Encode(e.Topic[:]), "", e.Indexed, e.Data})
	}
	for _, e := range r.Errors {
		line.Errors = append(line.Errors, errorLine{hexutil.Encode(e.Selector[:]), "", e.Inputs})
	}
	if names {
		line.name(signatures.Name(r))
	}
	return line, nil
}

// name lays the entries of [signatures.Name] over the recovered ones, which are in the same order.
func (l *resultLine) name(entries abi.ABI) {
	for i, e := range entries {
		event, custom := i-len(l.Functions), i-len(l.Functions)-len(l.Events)
		switch {
		case e.Name == "":
		case e.Kind == abi.Function:
			f := &l.Functions[i]
			f.Name, f.Inputs, f.Outputs = e.Name, abi.Types(e.Inputs), abi.Types(e.Outputs)
		case e.Kind == abi.Event:
			data := slices.DeleteFunc(slices.Clone(e.Inputs), func(p abi.Param) bool { return p.Indexed })
			l.Events[event].Name, l.Events[event].Data = e.Name, abi.Types(data)
		case e.Kind == abi.Error:
			l.Errors[custom].Name, l.Errors[custom].Inputs = e.Name, abi.Types(e.Inputs)
		}
	}
}
