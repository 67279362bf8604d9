package manifest

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func expand(paths []string, skip func(string) bool) (files []string, err error) {
	for _, path := range paths {
		if path != "-" && skip(path) {
			continue
		}
		// A path that is not a folder is opened later, which reports what is wrong with it.
		info, err := os.Stat(path)
		if path == "-" || err != nil || !info.IsDir() {
			files = append(files, path)
			continue
		}
		below, err := filesBelow(path, skip)
		if err != nil {
			return nil, err
		}
		files = append(files, below...)
	}
	return files, nil
}

// withoutRepeats keeps the first name of each file.
func withoutRepeats(files []string) (firsts []string) {
	seen := map[string]bool{}
	for _, file := range files {
		path, _ := RealPath(file) // opening it reports what is wrong
		path = cmp.Or(path, file)
		if !seen[path] {
			seen[path] = true
			firsts = append(firsts, file)
		}
	}
	return firsts
}

// filesBelow leaves out hidden folders, such as .git, and the "._" companions that macOS writes.
func filesBelow(folder string, skip func(string) bool) (files []string, err error) {
	// The separator makes the walk enter a folder that is given as a link.
	root := folder + string(filepath.Separator)
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == root:
			return err
		case entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || skip(path)):
			return fs.SkipDir
		case strings.HasPrefix(entry.Name(), "._") || !isManifestName(path) || skip(path):
			return nil
		}
		info, err := os.Stat(path)
		if err != nil && entry.Type() == fs.ModeSymlink && !errors.Is(err, fs.ErrPermission) {
			return nil // it leads nowhere, or in a circle
		}
		if err == nil && info.Mode().IsRegular() {
			files = append(files, path)
		}
		return err
	})
	return files, err
}

func isManifestName(path string) bool {
	hasExtension := slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path)))
	return hasExtension || filepath.Base(path) == "Kustomization"
}

// RealPath gives the absolute path of a file or folder, without links.
func RealPath(path string) (string, error) {
	if !filepath.IsAbs(path) {
		here, err := os.Getwd()
		if err != nil {
			return "", err
		}
		// Joining them would remove a ".." before it is known whether a link has led here.
		path = here + string(filepath.Separator) + path
	}
	return filepath.EvalSymlinks(path)
}

// isInChart reports whether a file is among the templates of a Helm chart.
func isInChart(name string) bool {
	path, err := RealPath(name)
	if err != nil {
		return false
	}
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if filepath.Base(path) != "templates" {
			continue
		}
		if _, err := os.Stat(filepath.Join(filepath.Dir(path), "Chart.yaml")); err == nil {
			return true
		}
	}
	return false
}
