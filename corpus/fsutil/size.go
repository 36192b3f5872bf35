package fsutil

import "fmt"

// FormatSize formats byteCount in the largest binary unit, up to GiB, that divides it exactly:
// "16 GiB", "1536 KiB", "1000 bytes".
func FormatSize(byteCount int64) string {
	units := []string{"bytes", "KiB", "MiB", "GiB"}
	for ; byteCount%1024 == 0 && len(units) > 1; units = units[1:] {
		byteCount /= 1024
	}
	return fmt.Sprint(byteCount, " ", units[0])
}
