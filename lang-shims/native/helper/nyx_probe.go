// Hand-placed probes for nyx-dyn. Copy this file into your harness's package:
//
//	__nyx_probe("sql", statement, id)
//
// Without NYX_PROBE_PATH a probe does nothing.

package main

import (
	"fmt"
	"math"
	"os"
	"reflect"
	"runtime"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// nyxQuote gives a JSON string. It escapes less than encoding/json does.
func nyxQuote(text string) string {
	var out strings.Builder
	for _, character := range text {
		if at := strings.IndexRune("\"\\\b\f\n\r\t", character); at >= 0 {
			out.WriteString(`\` + `"\bfnrt`[at:at+1])
		} else if character < ' ' {
			fmt.Fprintf(&out, `\u%04x`, character)
		} else {
			out.WriteRune(character)
		}
	}
	return `"` + out.String() + `"`
}

func nyxBytes(data []byte) string {
	numbers := make([]string, len(data))
	for i, each := range data {
		numbers[i] = strconv.Itoa(int(each))
	}
	return `{"kind":"Bytes","value":[` + strings.Join(numbers, ",") + `]}`
}

// nyxEncode gives one argument in the wire format.
func nyxEncode(arg any) string {
	var text string
	switch value := reflect.ValueOf(arg); {
	case value.CanInt(), value.CanUint() && value.Uint() <= math.MaxInt64:
		return fmt.Sprintf(`{"kind":"Int","value":%d}`, arg)
	case value.Kind() == reflect.Slice && value.Type().Elem().Kind() == reflect.Uint8:
		return nyxBytes(value.Bytes())
	case value.Kind() == reflect.String:
		text = value.String()
	default:
		text = fmt.Sprint(arg)
	}
	if !utf8.ValidString(text) {
		return nyxBytes([]byte(text))
	}
	return `{"kind":"String","value":` + nyxQuote(text) + `}`
}

// nyxStack gives the callers of __nyx_probe, up to the runtime's own.
func nyxStack() string {
	var addresses [32]uintptr
	var places []string
	frames := runtime.CallersFrames(addresses[:runtime.Callers(3, addresses[:])])
	for {
		frame, _ := frames.Next()
		if frame.Function == "" || strings.HasPrefix(frame.Function, "runtime.") {
			return strings.Join(places, ",")
		}
		places = append(places,
			fmt.Sprintf("[%s,%d,%s]", nyxQuote(frame.File), frame.Line, nyxQuote(frame.Function)))
	}
}

// __nyx_probe records that the sink callee is about to be called with args.
func __nyx_probe(callee string, args ...any) {
	path := os.Getenv("NYX_PROBE_PATH")
	if path == "" {
		return
	}
	encoded := make([]string, len(args))
	for i, arg := range args {
		encoded[i] = nyxEncode(arg)
	}
	line := fmt.Sprintf(
		`{"sink_callee":%s,"args":[%s],"captured_at_ns":%d,"payload_id":%s,"stack":[%s]}`+"\n",
		nyxQuote(callee), strings.Join(encoded, ","), time.Now().UnixNano(),
		nyxQuote(os.Getenv("NYX_PAYLOAD_ID")), nyxStack())
	// A probe must not disturb the harness, so a failure is dropped.
	if channel, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_, _ = channel.WriteString(line)
		_ = channel.Close()
	}
}
