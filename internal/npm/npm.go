// Package npm reads the files of npm packages for generators, without installing or running them.
package npm

import (
	"archive/tar"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Sources returns the pinned "name@version" list under "sources" in a package.json.
func Sources(path string) ([]string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var manifest struct{ Sources []string }
	err = json.Unmarshal(data, &manifest)
	return manifest.Sources, err
}

// Walk calls visit with the path and content of each file in the package "name@version" that want accepts.
func Walk(spec string, want func(path string) bool, visit func(path string, content []byte)) error {
	tarball, err := fetch(spec)
	if err != nil {
		return err
	}
	file, err := os.Open(tarball)
	if err != nil {
		return err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		_, path, _ := strings.Cut(header.Name, "/")
		if header.Typeflag != tar.TypeReg || !want(path) {
			continue
		}
		content := make([]byte, header.Size)
		if _, err := io.ReadFull(archive, content); err != nil {
			return err
		}
		visit(path, content)
	}
}

// fetch returns the path of the package's tarball in the user's cache.
func fetch(spec string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "chaintool-npm")
	tarball := filepath.Join(dir, strings.NewReplacer("/", "-", "@", "-").Replace(strings.TrimPrefix(spec, "@"))+".tgz")
	if _, err := os.Stat(tarball); err == nil {
		return tarball, nil
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	if out, err := exec.Command("npm", "pack", "--ignore-scripts", "--loglevel=error", "--pack-destination", dir, spec).CombinedOutput(); err != nil {
		return "", fmt.Errorf("npm pack %s: %w\n%s", spec, err, out)
	}
	return tarball, nil
}
