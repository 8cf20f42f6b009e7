package resolve

import (
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/fault"
)

// maxFolderEntries bounds the walk of one folder, in case it is not a build's output.
const maxFolderEntries = 50_000

// SuppliedABI is an ABI that the user provides.
type SuppliedABI struct {
	// Path is a file with an ABI or an artifact, or a Foundry or Hardhat output folder.
	Path string
	// Address is the contract that a file describes. Without it, artifacts are matched by their code.
	Address string
	// Chain limits Address to one chain; 0 is any.
	Chain uint64
}

// library holds the supplied ABIs. They are never written to the store, which others may share.
type library struct {
	logger *slog.Logger
	pinned map[contractKey]*document
	// roots are the files and folders that are matched by code.
	roots []string

	mu    sync.Mutex
	files map[string]*artifactFile
}

type artifactFile struct {
	modified time.Time
	size     int64
	artifact *artifact // nil for other JSON
}

func openLibrary(supplied []SuppliedABI, logger *slog.Logger) (*library, error) {
	l := &library{logger: logger, pinned: map[contractKey]*document{}}
	for _, s := range supplied {
		if err := l.add(s); err != nil {
			failure := fault.Within("supplied ABI "+s.Path, err)
			failure.Code = fault.InvalidConfig
			return nil, failure
		}
	}
	return l, nil
}

func (l *library) add(s SuppliedABI) error {
	info, err := os.Stat(s.Path)
	switch {
	case err != nil:
		return fault.Wrap(err, fault.InvalidConfig, "Check the path.", "%v", err)
	case info.IsDir() && s.Address != "":
		return fault.New(fault.InvalidConfig, "Give one artifact's file with the address, or leave the address out.",
			"a folder is matched by code and takes no address")
	case info.IsDir():
		l.roots = append(l.roots, s.Path)
		return nil
	}
	a, err := readArtifact(s.Path)
	if err != nil {
		return err
	}
	if s.Address == "" {
		if len(a.runtime) == 0 {
			return fault.New(fault.InvalidConfig, "Give the contract's address with it, or an artifact that has deployedBytecode.",
				"it has no code by which to find its contract")
		}
		l.roots = append(l.roots, s.Path)
		return nil
	}
	address, err := abi.ParseAddress(s.Address)
	l.pinned[contractKey{s.Chain, address}] = a.document
	return err
}

func (l *library) forAddress(chainID uint64, address common.Address) *document {
	if doc, ok := l.pinned[contractKey{chainID, address}]; ok {
		return doc
	}
	return l.pinned[contractKey{0, address}]
}

// forCode returns the artifact that compiles to code, preferring one whose metadata hash agrees too.
// It looks at the folders afresh, so a running server sees a new build.
func (l *library) forCode(code []byte) *document {
	if len(l.roots) == 0 {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.scan()
	var found *document
	for _, path := range slices.Sorted(maps.Keys(l.files)) {
		if a := l.files[path].artifact; a != nil {
			switch same, exactly := a.matches(code); {
			case exactly:
				return a.document
			case same && found == nil:
				found = a.document
			}
		}
	}
	return found
}

// scan reads the artifacts that are new or have changed.
func (l *library) scan() {
	files := map[string]*artifactFile{}
	for _, root := range l.roots {
		root, _ = filepath.EvalSymlinks(root)
		seen := 0
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, unreadable error) error {
			if seen++; seen > maxFolderEntries {
				l.logger.Warn("a folder of supplied ABIs has too many files, and the rest are ignored", "folder", root, "limit", maxFolderEntries)
				return fs.SkipAll
			}
			switch {
			case unreadable != nil:
				l.logger.Warn("cannot read supplied ABIs", "error", unreadable)
			case entry.IsDir() && path != root && slices.Contains([]string{"build-info", "node_modules", ".git"}, entry.Name()):
				return fs.SkipDir
			case !entry.IsDir() && (path == root || strings.HasSuffix(path, ".json") && !strings.HasSuffix(path, ".dbg.json")):
				if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
					files[path] = l.load(path, info)
				}
			}
			return nil
		})
	}
	l.files = files
}

func (l *library) load(path string, info fs.FileInfo) *artifactFile {
	if known := l.files[path]; known != nil && known.modified.Equal(info.ModTime()) && known.size == info.Size() {
		return known
	}
	file := &artifactFile{modified: info.ModTime(), size: info.Size()}
	if a, err := readArtifact(path); err != nil {
		l.logger.Debug("skipped a file that is no artifact", "path", path, "error", err)
	} else if len(a.runtime) > 0 {
		file.artifact = a
	}
	return file
}
