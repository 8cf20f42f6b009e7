//go:build unix

package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"

	"github.com/chaintool-go/chaintool"
	"github.com/chaintool-go/chaintool/internal/testchain"
	"github.com/chaintool-go/chaintool/internal/tomlfile"
	"github.com/chaintool-go/chaintool/wallet"
)

// apiKey opens the server that signs.
const apiKey = "bench-faces-0123456789abcdef0123456789abcdef"

// deployment is one configuration behind all four faces.
type deployment struct {
	*world
	signs bool
	app   *chaintool.App
	url   string
	mcp   *mcpClient
}

// face runs an action, and returns its output as JSON.
type face func(action, input string) ([]byte, error)

func (w *world) deploy(signs bool) *deployment {
	d := &deployment{world: w, signs: signs}
	cfg := chaintool.Config{Home: w.home}
	w.check(tomlfile.Read(w.path("config.toml"), "docs/configuration.md", &cfg))
	var err error
	if signs {
		cfg.Policy = w.path("policy.toml")
		cfg.Signer, err = wallet.ParseKey(testchain.Keys[1])
		w.check(err)
	}
	d.app, err = chaintool.New(cfg)
	w.check(err)
	w.Cleanup(func() { _ = d.app.Close() })

	serve := []string{"serve", "--listen", "127.0.0.1:0", "--rate", "-1"}
	if !signs {
		serve = append(serve, "--history") // which a server without keys does not keep unasked
	}
	line, err := w.start(d.command(serve...)).ReadString('\n')
	w.check(err)
	d.url = strings.TrimSpace(line[strings.Index(line, "http://"):])
	d.mcp = d.startMCP()
	return d
}

func (d *deployment) command(args ...string) *exec.Cmd {
	env := []string{"CHAINTOOL_HOME=" + d.home}
	if d.signs {
		args = append(args, "--wallet", "key", "--policy", d.path("policy.toml"))
		env = append(env, "PRIVATE_KEY="+testchain.Keys[1], "CHAINTOOL_API_KEYS=bench:"+apiKey)
	}
	cmd := exec.Command(testchain.Binary(d), args...)
	cmd.Env = env
	return cmd
}

func (w *world) cast(args ...string) *exec.Cmd {
	cmd := exec.Command(testchain.Tool(w, "cast"), args...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + w.home, "FOUNDRY_OFFLINE=true", "ETH_RPC_URL=" + w.URL}
	return cmd
}

// start runs a process until the benchmark ends, and returns what it prints.
func (w *world) start(cmd *exec.Cmd) *bufio.Reader {
	out, err := cmd.StdoutPipe()
	w.check(err)
	w.check(cmd.Start())
	w.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	return bufio.NewReaderSize(out, 1<<16)
}

func (d *deployment) library(action, input string) ([]byte, error) {
	output, err := d.app.Kit.Call(context.Background(), action, json.RawMessage(input))
	if err != nil {
		return nil, err
	}
	return json.Marshal(output)
}

func (d *deployment) cli(action, input string) ([]byte, error) {
	cmd := d.command("run", action, "-", "--config", d.path("config.toml"))
	// Databases that no other process holds cost more to open and close.
	cmd.Env = append(cmd.Env, "CHAINTOOL_HOME="+d.path("cli"))
	cmd.Stdin = strings.NewReader(input)
	return cmd.Output()
}

func (d *deployment) rest(action, input string) ([]byte, error) {
	return fetch(d.request(action, input))
}

func (d *deployment) request(action, input string) *http.Request {
	req := d.post(d.url+"/v1/"+action, input)
	if d.signs {
		req.Header.Set("Authorization", "Bearer "+apiKey)
	}
	return req
}

func (w *world) post(url, body string) *http.Request {
	req, err := http.NewRequest(http.MethodPost, url, strings.NewReader(body))
	w.check(err)
	req.Header.Set("Content-Type", "application/json")
	return req
}

func fetch(req *http.Request) ([]byte, error) {
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err == nil && resp.StatusCode != http.StatusOK {
		err = errors.New(resp.Status)
	}
	return body, err
}

// mcpClient speaks over standard input and output. It parses no reply, so that the time is the server's.
type mcpClient struct {
	pid int
	in  io.Writer
	out *bufio.Reader
	id  int
}

func (d *deployment) startMCP() *mcpClient {
	cmd := d.command("mcp")
	in, err := cmd.StdinPipe()
	d.check(err)
	c := &mcpClient{in: in, out: d.start(cmd)}
	c.pid = cmd.Process.Pid
	_, err = c.ask("initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`)
	d.check(err)
	_, err = fmt.Fprintln(in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	d.check(err)
	_, err = c.ask("tools/list", "{}")
	d.check(err)
	return c
}

func (c *mcpClient) call(action, input string) ([]byte, error) {
	return c.ask("tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, action, input))
}

func (c *mcpClient) ask(method, params string) ([]byte, error) {
	c.id++
	head := fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%d,`, c.id)
	if _, err := fmt.Fprintf(c.in, "%s\"method\":%q,\"params\":%s}\n", head, method, params); err != nil {
		return nil, err
	}
	for {
		line, err := c.out.ReadBytes('\n')
		if err != nil {
			return nil, err
		}
		rest, isReply := bytes.CutPrefix(line, head)
		if !isReply {
			continue
		}
		if !bytes.HasPrefix(rest, []byte(`"result"`)) || bytes.Contains(rest, []byte(`"isError":true`)) {
			err = errors.New("the call failed")
		}
		return line, err
	}
}
