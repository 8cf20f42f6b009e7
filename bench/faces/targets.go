//go:build unix

package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ethereum/go-ethereum/common/hexutil"
	"golang.org/x/sync/errgroup"
)

func (d *deployment) targets() {
	fmt.Println("| target | limit | measured | met |\n|---|---|---|---|")
	d.startUp()
	d.encodeThroughput()
	d.readOverhead()
	d.swapCPU()
	d.idleMemory()
	fmt.Println()
}

func report(title, limit string, met bool, format string, args ...any) {
	verdict := "**no**"
	if met {
		verdict = "yes"
	}
	fmt.Printf("| %s | %s | %s | %s |\n", title, limit, fmt.Sprintf(format, args...), verdict)
}

// process returns what runs a program to its end.
func (w *world) process(command func(...string) *exec.Cmd, args ...string) func() {
	return func() {
		cmd := command(args...)
		if output, err := cmd.CombinedOutput(); err != nil {
			w.Fatalf("%.200s: %v: %.2000s", cmd, err, output)
		}
	}
}

func (d *deployment) startUp() {
	ours, cast := inTurns(100, 0, d.process(d.command, "--version"), d.process(d.cast, "--version"))
	ratio := ours.Seconds() / cast.Seconds()
	report("start-up", "2.5 times `cast --version`", ratio <= 2.5, "%.1f times: %s ms and %s ms", ratio, ms(ours), ms(cast))
}

func (d *deployment) encodeThroughput() {
	const rounds, round = 5, 200 * time.Millisecond
	health, err := http.NewRequest(http.MethodGet, d.url+"/healthz", nil)
	d.check(err)
	for _, c := range []struct {
		title, token, fn string
		args             []any
	}{
		{"a transfer of a plain token", "DAI", "transfer", []any{d.bob, "1.5 DAI"}},
		{"of a listed token behind a proxy", "USD6", "transfer", []any{d.bob, "1.5 USD6"}},
		{"of an unlisted token behind a beacon", "BCN", "transfer", []any{d.bob, "1.5 BCN"}},
		{"another function behind a proxy, by whole signature", "USD6", "balanceOf(address)", []any{d.bob}},
		// This waits for the node to say that the proxy has not been upgraded.
		{"the same by name", "USD6", "balanceOf", []any{d.bob}},
	} {
		input := d.json(object{"address": d.Addresses[c.token], "fn": c.fn, "args": c.args})
		_, err := d.rest("encode_call", input)
		d.check(err)
		var idle, busy float64
		for range rounds {
			idle += d.throughput(health, round) / rounds
			busy += d.throughput(d.request("encode_call", input), round) / rounds
		}
		report("warm `encode_call` over REST, "+c.title, "a third of `/healthz`", busy >= idle/3, "%.0f%%: %.0f and %.0f requests a second", 100*busy/idle, busy, idle)
	}
}

// throughput returns requests a second. The request is written out once, since a client that
// costs as much as the server would flatter the slower endpoint.
func (w *world) throughput(req *http.Request, duration time.Duration) float64 {
	const connections = 16
	var wire bytes.Buffer
	w.check(req.Write(&wire))
	var clients errgroup.Group
	var answered atomic.Int64
	began := time.Now()
	for range connections {
		clients.Go(func() error {
			conn, err := net.Dial("tcp", req.URL.Host)
			if err != nil {
				return err
			}
			defer conn.Close()
			for replies := bufio.NewReader(conn); err == nil && time.Since(began) < duration; answered.Add(1) {
				err = exchange(conn, replies, wire.Bytes())
			}
			return err
		})
	}
	w.check(clients.Wait())
	return float64(answered.Load()) / time.Since(began).Seconds()
}

func exchange(conn net.Conn, replies *bufio.Reader, request []byte) error {
	if _, err := conn.Write(request); err != nil {
		return err
	}
	resp, err := http.ReadResponse(replies, nil)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return errors.New(resp.Status)
	}
	_, err = io.Copy(io.Discard, resp.Body)
	return err
}

func (d *deployment) readOverhead() {
	for _, c := range []struct {
		title, token string
		runs         int
		pause        time.Duration
	}{
		{"a plain token", "DAI", 500, 0},
		{"a token behind a proxy", "USD6", 500, 0},
		// At fewer than ten reads a second, each one also checks the code and the token data.
		{"the same at 8 reads a second", "USD6", 31, 60 * time.Millisecond},
	} {
		token := d.Addresses[c.token]
		call := d.json(object{"jsonrpc": "2.0", "id": 1, "method": "eth_call",
			"params": []any{object{"to": token, "data": hexutil.Bytes(d.pack("balanceOf(address)", d.alice))}, "latest"}})
		read := job{action: "read_contract", input: object{"address": token, "fn": "balanceOf", "args": []any{d.alice}}, want: `"values"`}
		ours, node := inTurns(c.runs, c.pause, d.runner(read, d.rest), func() {
			_, err := fetch(d.post(d.URL, call))
			d.check(err)
		})
		report("`read_contract` over REST, "+c.title, "1 ms over a bare `eth_call`", ours-node <= time.Millisecond,
			"%s ms over: %s ms and %s ms", ms(ours-node), ms(ours), ms(node))
	}
}

func (d *deployment) swapCPU() {
	for _, c := range [][2]string{{"V2", "v2-3hop"}, {"V3", "v3-3hop"}} {
		cpu := measure(d.runner(d.simulation(d.readyCall(c[1])), d.library)).cpu
		report("warm three-hop swap, Uniswap "+c[0], "10 ms of CPU", cpu < 10*time.Millisecond, "%s ms", ms(cpu))
	}
}

func (d *deployment) idleMemory() {
	client := d.startMCP()
	measureAfter := func(title string, rest time.Duration) {
		time.Sleep(rest)
		output, err := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(client.pid)).Output()
		d.check(err)
		kibibytes, err := strconv.Atoi(strings.TrimSpace(string(output)))
		d.check(err)
		megabytes := float64(kibibytes) * 1024 / 1e6
		report("idle MCP process, "+title, "50 MB resident", megabytes < 50, "%.0f MB%s", megabytes, privatePart(client.pid))
	}
	measureAfter("just after listing its tools", 0)
	d.runner(d.simulation(d.readyCall("v3-3hop")), client.call)()
	measureAfter("2 s after simulating a swap", 2*time.Second)
}

// privatePart tells how much resident memory is not pages of files. Only Linux says.
func privatePart(pid int) string {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, line, _ := strings.Cut(string(status), "RssAnon:")
	var kibibytes float64
	if _, err := fmt.Sscan(line, &kibibytes); err != nil {
		return ""
	}
	return fmt.Sprintf(", of which %.0f MB is private", kibibytes*1024/1e6)
}
