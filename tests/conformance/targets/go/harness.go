package main

import "os"

func main() {
	__nyx_probe("sql", "SELECT 1 WHERE name = '"+os.Getenv("NYX_PAYLOAD")+"'") // sink
}
