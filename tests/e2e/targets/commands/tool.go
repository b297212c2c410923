// Command tool is called as: tool ACTION TEXT.
package main

import (
	"os"
	"os/exec"
	"path/filepath"
)

func main() {
	switch text := os.Args[2]; os.Args[1] {
	case "shell":
		exec.Command("sh", "-c", "echo hello "+text).Run()
	case "argv":
		exec.Command("printf", "%s", text).Run()
	case "two-reads":
		os.ReadFile(filepath.Join("notes", text))
		os.ReadFile(filepath.Join("images", "small", text))
	case "read-base":
		os.ReadFile(filepath.Join("notes", filepath.Base(text)))
		os.ReadFile(filepath.Join("notes", "old", filepath.Base(text)))
	}
}
