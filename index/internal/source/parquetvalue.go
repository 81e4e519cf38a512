package source

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/espalier/espalier/internal/half"
)

// A parquetColumn is a leaf of a Parquet schema.
type parquetColumn struct {
	path []string
	name string // its path, without the levels that only make a list
	kind parquet.Type
	// logical is what its values stand for, or nil.
	logical format.LogicalTypeValue
	// classes are the names that its numbers stand for, in a Hugging Face data set.
	classes []string
}

var listLevels = []string{"list", "element", "item"}

// columnName leaves out the levels that only make a list. The first is the user's, even if it is "item".
func columnName(path []string) string {
	names := []string{path[0]}
	for _, level := range path[1:] {
		if isListLevel := len(path) > 2 && slices.Contains(listLevels, level); !isListLevel {
			names = append(names, level)
		}
	}
	return strings.Join(names, ".")
}

func parquetColumns(file *parquet.File) (columns []parquetColumn) {
	classes := classNames(file)
	for _, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		c := parquetColumn{path: path, name: columnName(path), kind: leaf.Node.Type()}
		if logical := c.kind.LogicalType(); logical != nil {
			c.logical = logical.Value
		}
		c.classes = classes[c.name]
		columns = append(columns, c)
	}
	return columns
}

// classNames returns the names of each ClassLabel column of a Hugging Face data set.
func classNames(file *parquet.File) map[string][]string {
	description, _ := file.Lookup("huggingface")
	var set struct{ Info struct{ Features object } }
	_ = json.Unmarshal([]byte(description), &set) // most files have none
	values := map[string][]string{}
	collect(values, "", set.Info.Features)
	classes := map[string][]string{}
	for key, names := range values {
		if column, isClasses := strings.CutSuffix(key, ".names"); isClasses {
			classes[strings.ReplaceAll(column, ".feature", "")] = names // a list describes its elements under "feature"
		}
	}
	return classes
}

func (c *parquetColumn) isBinary() bool {
	return c.kind.Kind() == parquet.ByteArray && c.logical == nil
}

func (c *parquetColumn) isFloat() bool {
	_, isDecimal := c.logical.(*format.DecimalType)
	isHalf := c.kind.Kind() == parquet.FixedLenByteArray && c.kind.Length() == 2 && !isDecimal
	return c.kind.Kind() == parquet.Float || c.kind.Kind() == parquet.Double || isHalf
}

func floatOf(v parquet.Value) float32 {
	switch {
	case v.IsNull():
		return float32(math.NaN())
	case v.Kind() == parquet.Float:
		return v.Float()
	case v.Kind() == parquet.Double:
		return float32(v.Double())
	}
	return half.To(binary.LittleEndian.Uint16(v.ByteArray()))
}

// vectorOf returns nil for a list that is null or empty.
func vectorOf(values []parquet.Value) *Row {
	if len(values) == 1 && values[0].IsNull() {
		return nil
	}
	row := &Row{Vector: make([]float32, len(values))}
	for i, v := range values {
		row.Vector[i] = floatOf(v)
	}
	return row
}

// maxListedFloats is the longest list of floats that is text. A longer one is data.
const maxListedFloats = 100

// cell returns a row's values in the column.
func (c *parquetColumn) cell(values []parquet.Value) string {
	if len(values) == 1 {
		return c.text(values[0])
	}
	if c.isFloat() && len(values) > maxListedFloats {
		return fmt.Sprintf("(%d numbers)", len(values))
	}
	var texts []string
	size := 0
	for _, v := range values {
		if text := c.text(v); text != "" {
			texts = append(texts, text)
			size += len(text) + len(several)
		}
		if size > 2*maxText { // far enough past the limit for the row to report it
			break
		}
	}
	return strings.Join(texts, several)
}

// text writes a value as the Parquet format's logical types define it. NaN is an empty cell.
func (c *parquetColumn) text(v parquet.Value) string {
	if v.IsNull() {
		return ""
	}
	switch logical := c.logical.(type) {
	case *format.DateType:
		return time.Unix(0, 0).UTC().AddDate(0, 0, int(v.Int32())).Format(time.DateOnly)
	case *format.TimestampType:
		return sinceEpoch(v.Int64(), logical.Unit).Format(timeLayout)
	case *format.TimeType:
		return sinceEpoch(wholeOf(v).Int64(), logical.Unit).Format(time.TimeOnly)
	case *format.DecimalType:
		return decimalText(wholeOf(v), int(logical.Scale))
	case *format.UUIDType:
		id := v.ByteArray()
		return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
	case *format.IntType:
		if !logical.IsSigned && v.Kind() == parquet.Int32 {
			return strconv.FormatUint(uint64(v.Uint32()), 10)
		}
		if !logical.IsSigned {
			return strconv.FormatUint(v.Uint64(), 10)
		}
	}
	return c.physicalText(v)
}

func (c *parquetColumn) physicalText(v parquet.Value) string {
	switch kind := v.Kind(); {
	case c.isFloat() && math.IsNaN(float64(floatOf(v))):
		return ""
	case kind == parquet.Double:
		return strconv.FormatFloat(v.Double(), 'f', -1, 64)
	case c.isFloat():
		return strconv.FormatFloat(float64(floatOf(v)), 'f', -1, 32)
	case kind == parquet.Int96:
		return sparkTime(v).Format(timeLayout)
	case kind == parquet.ByteArray && !utf8.Valid(v.ByteArray()) || c.isBinary() && slices.Contains(v.ByteArray(), 0):
		return ""
	case kind == parquet.FixedLenByteArray && !utf8.Valid(v.ByteArray()): // a hash, as a rule
		return hex.EncodeToString(v.ByteArray())
	case c.classes != nil && (kind == parquet.Int32 || kind == parquet.Int64):
		class := wholeOf(v).Int64()
		if class < 0 { // a test set's labels are withheld as -1
			return ""
		}
		if class < int64(len(c.classes)) {
			return c.classes[class]
		}
	}
	return v.String()
}

func sinceEpoch(count int64, unit format.TimeUnit) time.Time {
	tick := unit.Value.Duration()
	perSecond := int64(time.Second / tick)
	return time.Unix(count/perSecond, count%perSecond*int64(tick)).UTC()
}

// sparkTime reads an INT96: the nanoseconds of a day, and its Julian number.
func sparkTime(v parquet.Value) time.Time {
	const julianEpoch = 2_440_588 // 1 January 1970
	words := v.Int96()
	nanoseconds := int64(words[1])<<32 | int64(words[0])
	return time.Unix(0, nanoseconds).UTC().AddDate(0, 0, int(words[2])-julianEpoch)
}

// wholeOf reads an integer, or bytes in big-endian two's complement.
func wholeOf(v parquet.Value) *big.Int {
	switch v.Kind() {
	case parquet.Int32:
		return big.NewInt(int64(v.Int32()))
	case parquet.Int64:
		return big.NewInt(v.Int64())
	}
	data := v.ByteArray()
	whole := new(big.Int).SetBytes(data)
	if isNegative := len(data) > 0 && data[0] >= 0x80; isNegative {
		whole.Sub(whole, new(big.Int).Lsh(big.NewInt(1), uint(8*len(data))))
	}
	return whole
}

func decimalText(unscaled *big.Int, scale int) string {
	const widestDecimal = 76 // digits, in Arrow
	scale = min(max(scale, 0), widestDecimal)
	divisor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return new(big.Rat).SetFrac(unscaled, divisor).FloatString(scale)
}
