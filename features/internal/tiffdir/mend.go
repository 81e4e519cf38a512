package tiffdir

import "encoding/binary"

// Mend changes, in place, the entries of an EXIF block that have no known type
// into empty ones. Editors blank entries so, and a strict reader stops at the first.
func Mend(exif []byte) {
	if len(exif) < 8 {
		return
	}
	var order binary.ByteOrder = binary.LittleEndian
	if exif[0] == 'M' {
		order = binary.BigEndian
	}
	const exifDirectory, gpsDirectory, undefined = 0x8769, 0x8825, 7
	directories := []uint32{order.Uint32(exif[4:])}
	for i := 0; i < min(len(directories), 3); i++ {
		at := int64(directories[i]) + 2
		if at > int64(len(exif)) {
			continue
		}
		for count := order.Uint16(exif[at-2:]); count > 0 && at+12 <= int64(len(exif)); count, at = count-1, at+12 {
			if tag, kind := order.Uint16(exif[at:]), order.Uint16(exif[at+2:]); widths[kind] == 0 {
				order.PutUint16(exif[at+2:], undefined)
				order.PutUint32(exif[at+4:], 0)
			} else if tag == exifDirectory || tag == gpsDirectory {
				directories = append(directories, order.Uint32(exif[at+8:]))
			}
		}
	}
}
