// Writes the records of probe_vectors.json with the helper.
package main

import "math"

func main() {
	__nyx_probe("none")
	__nyx_probe("os.system", "ls x", []byte{104, 0, 255}, -7)
	__nyx_probe("empty", "", []byte(nil), uint8(0))
	__nyx_probe("escapes", "\"\\/\b\f\n\r\t\x01\x1f\x7f<>&'")
	__nyx_probe("nul", "a\x00b")
	__nyx_probe("unicode", "\u00e9\u20ac\u2028\U0001f600")
	__nyx_probe("not utf-8", "\xc0\x80\xed\xa0\x80\xfe")
	__nyx_probe("limits", uint64(math.MaxInt64), int64(math.MinInt64), int64(9007199254740993))
	__nyx_probe("a \"quoted\" callee\n", "x")
}
