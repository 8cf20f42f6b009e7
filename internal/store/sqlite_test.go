package store

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"

	"github.com/chaintool-go/chaintool/fault"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestSQLiteIsLazy(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "home")
	must(t, SQLite(filepath.Join(dir, "cache.db"), Options{}).Close())
	if _, err := os.Stat(dir); err == nil {
		t.Error("an unused store made its folder")
	}
}

func TestSQLiteAcrossProcesses(t *testing.T) {
	const variable = "STORE_TEST_FILE"
	if path := os.Getenv(variable); path != "" {
		s := closing(t, SQLite(path, Options{}))
		for range 25 {
			must(t, s.Update(t.Context(), "n", 0, increment))
		}
		return
	}
	path := filepath.Join(t.TempDir(), "cache.db")
	var children []*exec.Cmd
	for range 6 {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env, child.Stdout = append(os.Environ(), variable+"="+path), new(bytes.Buffer)
		must(t, child.Start())
		children = append(children, child)
	}
	for _, child := range children {
		if err := child.Wait(); err != nil {
			t.Errorf("%v: %s", err, child.Stdout)
		}
	}
	expect(t, closing(t, SQLite(path, Options{})), "n", "150")
}

func TestSQLiteIsBounded(t *testing.T) {
	const limit = 256 << 10
	path := filepath.Join(t.TempDir(), "cache.db")
	s := SQLite(path, Options{MaxBytes: limit})
	for i := range 200 {
		set(t, s, strconv.Itoa(i), string(make([]byte, 10_000)), 0)
	}
	set(t, s, "huge", string(make([]byte, limit)), 0)
	if has(t, s, "0") || has(t, s, "huge") || !has(t, s, "190") {
		t.Error("want the old and the oversized gone, and the recent kept")
	}
	must(t, s.Close())
	if info, err := os.Stat(path); err != nil || info.Size() > limit+32<<10 {
		t.Errorf("the file has %d bytes: %v", info.Size(), err)
	}
}

func TestSQLiteReplacesACorruptFile(t *testing.T) {
	for name, from := range map[string]int{"header": 0, "pages": 4096} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "cache.db")
			s := SQLite(path, Options{})
			set(t, s, "old", "v", 0)
			must(t, s.Close())
			data, err := os.ReadFile(path)
			must(t, err)
			copy(data[from:], bytes.Repeat([]byte("junk"), len(data)))
			must(t, os.WriteFile(path, data, 0o600))

			s = closing(t, SQLite(path, Options{}))
			if has(t, s, "old") {
				t.Error("read a value from junk")
			}
			set(t, s, "new", "v", 0)
			expect(t, closing(t, SQLite(path, Options{})), "new", "v")
		})
	}
}

func TestSQLiteCarriesOnInMemory(t *testing.T) {
	for name, spoil := range map[string]func(t *testing.T, path string){
		"a file in place of the folder": func(t *testing.T, path string) { must(t, os.WriteFile(filepath.Dir(path), nil, 0o600)) },
		"a folder in place of the file": func(t *testing.T, path string) { must(t, os.MkdirAll(path, 0o700)) },
		"a newer format": func(t *testing.T, path string) {
			db, err := OpenDB(path, []string{cacheSchema, "DROP TABLE entries"})
			must(t, err)
			must(t, db.Close())
		},
		"read-only": func(t *testing.T, path string) {
			db, err := OpenDB(path, []string{cacheSchema})
			must(t, err)
			must(t, db.Close())
			// File modes do not bind root, but a write version above 2 in the header binds everyone.
			data, err := os.ReadFile(path)
			must(t, err)
			data[18] = 3
			must(t, os.WriteFile(path, data, 0o600))
			must(t, os.Chmod(path, 0o400))
		},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "home", "cache.db")
			spoil(t, path)
			s := closing(t, SQLite(path, Options{}))
			set(t, s, "k", "1", 0)
			must(t, s.Update(t.Context(), "k", 0, increment))
			expect(t, s, "k", "2")
			if !s.(*sqliteStore).abandoned {
				t.Error("the file is still in use")
			}
		})
	}
}

func TestOpenDB(t *testing.T) {
	path := filepath.Join(t.TempDir(), "home", "ledger.db")
	migrations := []string{"CREATE TABLE t (a); INSERT INTO t VALUES (1)", "ALTER TABLE t ADD b DEFAULT 2"}
	for _, n := range []int{1, 2, 2} {
		db, err := OpenDB(path, migrations[:n])
		must(t, err)
		must(t, db.Close())
	}
	if _, err := OpenDB(path, migrations[:1]); !fault.Is(err, fault.InvalidConfig) {
		t.Errorf("an older release opened the file: %v", err)
	}
	if _, err := OpenDB(path, append(migrations, "DELETE FROM t; not sql")); err == nil {
		t.Error("a broken migration passed")
	}
	db, err := OpenDB(path, migrations)
	must(t, err)
	defer db.Close()
	var sum int
	var mode string
	must(t, db.QueryRow("SELECT sum(a + b), journal_mode FROM t, pragma_journal_mode").Scan(&sum, &mode))
	if sum != 3 || mode != "wal" {
		t.Errorf("sum %d in mode %s", sum, mode)
	}
	for _, name := range []string{filepath.Dir(path), path, path + "-wal"} {
		info, err := os.Stat(name)
		must(t, err)
		if runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", name, info.Mode())
		}
	}
}
