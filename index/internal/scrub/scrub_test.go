package scrub

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func lines(text string) []string { return strings.Split(strings.TrimSpace(text), "\n") }

var positions = lines(`
51.50722, -0.12750
51.50722,-0.12750
51.50722 -0.12750
51.507 0.127
51.5, -0.1275
51.51, -0.13
-33.8688; 151.2093
−33.8688, −70.6693
139.74543/35.65858
51.50722°, -0.12750°
51,50722 -0,12750
51,50722, -0,12750
48,85837; 2,29448
51.50722 and -0.12750
51.50722 - 0.12750
51.50722 latitude and 0.12750
n51.50722 w0.12750
51.50722n 0.12750w
40 41' 21" N 74 2' 40" W
40*41'21"N 74*2'40"W
GPS: 51.50722
51.50722N 0.12750W
51.50722° N, 0.12750° W
51.5°N 0.1°W
51°N 1°W
51.5 N, 0.1 W
N51.50722 W0.12750
N 51° 30.433 W 000° 07.650
N 40 41.35 W 74 02.67
51.50722 north, 0.12750 west
48,8584° N, 2,2945° O
40°41'21"N 74°2'40"W
40°41′21.4″N, 74°02′40.2″W
40º 41’ 21” N 74º 2’ 40” W
40°41'21''N 74°2'40''W
40°41'21", -74°2'40"
40°41′N
40°41'21N 74°2'40W
40 deg 41' 21.00" N, 74 deg 2' 40.00" W
40 degrees 41 minutes north
40d41m21sN 74d2m40sW
40 41 21 N 74 2 40 W
40:41:21N 74:02:40W
51,30.4333N 0,7.65W
404121N 0740240W
4807.038,N,01131.000,E
北緯35度39分29秒 東経139度44分43秒
+48.8577+002.2950+035.000/
geo:48.2,16.3
geo:48.2010,16.3695,183;u=40
geo:lat=48.85837
geo:lon=2.29
geo:lat=48 geo:long=2
lat 51.5, long -0.1
lat=51.50722&lng=-0.1275
Latitude: 51.50722 Longitude: -0.12750
GPSLatitude=51.50722
latitudeE7: 515072200
geohash: gcpvj0duq
30U 699316 5710163
30UXC9931610163
TQ 30080 80170
grid ref SU123456
9C3XGV4C+XV
///filled.count.soap
https://www.google.com/maps/@51.50722,-0.1275,15z
https://www.google.co.uk/maps/place/Nest/data=!3d51.5!4d-0.12
https://maps.google.com/?q=51.5%2C-0.12
https://maps.app.goo.gl/AbCdEf123
goo.gl/maps/AbCdEf
https://www.openstreetmap.org/#map=17/51.507/-0.127
https://osm.org/go/euu4gY
https://maps.apple.com/?ll=51.5,-0.12
https://www.bing.com/maps?cp=51.5~-0.12
https://w3w.co/filled.count.soap
https://example.org/view?lat=51.5&lon=-0.1
https://example.org/at/51.50722%2C-0.12750
`)

var paths = lines(`
/home/owner/b.tif
/home/owner
/data/scans/box3
/b.tif
/Users/Jo Smith/My Pictures/summer at the lake/b 1.tif
/Volumes/Big Disk/Smith, John/St. Ives
/My Photos/2019/a.jpg
/home/owner/My\ Scans/b.tif
/home/józef/zdjęcia/b.tif
/var/www/example.org/private/a.jpg
~/Pictures/a.jpg
~owner/scans
$HOME/scans
%USERPROFILE%\Pictures
../private/scans
./a.jpg
C:\Users\owner\b.tif
C:\Users\John Smith
c:/users/owner/b.tif
C:\Documents and Settings\John O'Neil\My Documents\scan (2).tif
C:\\Users\\owner\\b.tif
\\nas\family photos\b.tif
\\?\D:\scans
//nas/photos/2019
file:///home/owner/My%20Scans/b.tif
file:///C:/Users/Jo Smith/b.tif
file://nas/photos
smb://nas/photos
s3://bucket/key.jpg
owner@nas:/srv/photos
scans/box3/b.tif
Disk/Users/jo/Pictures
/home/jo/Vol. 2/b.tif
Users\owner\Pictures
%2Fhome%2Fowner%2Fscans
http://localhost:8080/home/owner/b.tif
http://192.168.1.5/photos/b.tif
https://example.org/open?file=/home/owner/b.tif
`)

var ordinary = lines(`
black and/or white, his/her coat, w/ hat, n/a, 24/7, AC/DC, TCP/IP
1/250 s at f/2.8, ISO 100, 24-70mm f/2.8-4.0, +0.33 EV, -0.67 EV
f/2.8, 0.0125 s
red/green/blue and Europe/France/Paris
cats / dogs / birds, or cats /dogs
taken 4/5/2019, 2019/05/04, 04.05.2019 05.05.2019, 2019-05-04T13:22:01+02:00
from 10.30, 11.45 and 12.15 to 13:22:01.123 14:22:01.5
$12.50, $13.75 or 12.50, 13.75 or 12,50 13,75 or £1,250.00, £2,500.00
1.250, 2.500 Euro
€1.299, €2.499, 5 €/kg, 3 km/h, 50%/day
1,250,000 and 2,500,000 people
12.5 x 17.75 cm, 0.125 x 0.250 inches, 8.5 by 11.0
1.2345-1.2350
0.9876 against 0.1234
work/home/school
pi is 3.14159
version 1.2.3, 4.5.6
25°C, 77 °F, a 45° angle, 360° view, 20° 30° 40°, facing 45° N
-3.25, -1.50 °C
5'11" tall, 12" record
S01 E05, Nokia N95 E71, 1920s 5W bulb, N1 W2
a long 1.5 m pole, exposure latitude 2 stops, Latin 101
the word /ˈkæt/ and <b>bold</b>/<i>italic</i>
Plan B: go home. File: Heron.jpg
IMG_0001.jpg and DSC 1234 5678
ISBN 978-3-16-148410-0, call +44 20 7946 0958
https://example.org/home/owner/a.jpg and example.org/a/b.jpg
https://en.wikipedia.org/wiki/Caf%C3%A9 https://doi.org/10.1000/182
https://www.openstreetmap.org/copyright
https://creativecommons.org/licenses/by/4.0/
geography, geo:country=France, geotagged, 100% wool
猫/犬/鳥
¯\_(ツ)_/¯ ~5/day wait.../what
`)

func TestPositionsAndPathsGoWhereverTheyStand(t *testing.T) {
	sentences := []string{"Nest at %", "% was the place.", "Heron (%), 1921", "Seen: %; 1/250 s", "one\n%\ntwo", "In 2019, % and so on"}
	for _, private := range slices.Concat(positions, paths) {
		if got := Text(private); got != "" {
			t.Errorf("%s: got %q", private, got)
			continue
		}
		for _, sentence := range sentences {
			want := strings.Replace(sentence, "%", gap, 1)
			if got := Text(strings.Replace(sentence, "%", private, 1)); got != want {
				t.Errorf("%s: got %q, want %q", private, got, want)
			}
		}
	}
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	for _, text := range ordinary {
		if got := Text(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestWhatIsAroundDecides(t *testing.T) {
	for text, want := range map[string]string{
		`in "/home/jo/tax returns" now`:          `in "[…]" now`,
		"in /home/jo/scans until 1999":           "in […] until 1999",
		"/home/jo/tax returns":                   "",
		"from /home/jo/a.tif Heron and/or egret": "from […] Heron and/or egret",
		"in /home/jo/scans at 1/250 s and/or so": "in […] at 1/250 s and/or so",
		"/a/b.tif became C:\\c.jpg today":        "[…] became […] today",
		"source=/home/jo/a.tif":                  "source=[…]",
		"写真は/home/jo/a.tif。猫":                    "写真は[…]。猫",
		"path:/home/jo/scans":                    "path:[…]",
		"see./home/jo":                           "see.[…]",
		"in /home/jo/scans. It is black/white.":  "in […]. It is black/white.",
		"GPS 51.5, 0.1":                          "GPS […]",
		"f/1.8 51.50722, 0.12750":                "f/1.8 […]",
		"POINT(-0.1275 51.5072)":                 "POINT([…])",
		`{"x": 2.29448, "y": 48.85837}`:          `{"x": […]}`,
		"nest_51.50722_-0.12750.jpg":             "nest_[…].jpg",
		"{{coord|51|30|26|N|0|7|39|W}}":          "{{coord|[…]}}",
		"https://example.org/ 51.5072,-0.1275":   "https://example.org/ […]",
	} {
		if got := Text(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestAPositionMayBeSpreadOverValues(t *testing.T) {
	for _, c := range []struct{ column, values, want string }{
		{"tags", "heron|51.50722|-0.12750|nest", "heron|nest"},
		{"tags", "-0.12750|2019|51.50722", "2019"},
		{"tags", "nest 51.507|-0.127 today", "nest […]|[…] today"},
		{"tags", "51°N|1°W|/home/jo/a.tif", ""},
		{"tags", "1920|1921|2.8|5.6", "1920|1921|2.8|5.6"},
		{"lat", "51.5", ""},
		{"GPSLongitude", "0,1275 W", ""},
		{"decimalLatitude", "-33", ""},
		{"geo_data.lng", "2.29", ""},
		{"Y", "51.50722", ""},
		{"location", "51.5, 0.1", ""},
		{"geohash", "gcpvj", ""},
		{"location", "Shelf 12.5|12", "Shelf 12.5|12"},
		{"coordinator", "Jo Smith", "Jo Smith"},
		{"plate", "12.5", "12.5"},
		{"score", "0.98765", "0.98765"},
	} {
		if got := strings.Join(Column(c.column, strings.Split(c.values, "|")), "|"); got != c.want {
			t.Errorf("%s %q: got %q, want %q", c.column, c.values, got, c.want)
		}
	}
}

func FuzzText(f *testing.F) {
	for _, text := range slices.Concat(positions, paths, ordinary) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := Text(text)
		if utf8.ValidString(text) && !utf8.ValidString(got) {
			t.Errorf("%q was cut inside a letter: %q", text, got)
		}
		rest := text
		for piece := range strings.SplitSeq(got, gap) {
			var found bool
			if _, rest, found = strings.Cut(rest, piece); !found {
				t.Errorf("%q became %q, which is not a part of it", text, got)
			}
		}
		Column(text, strings.Split(text, ","))
	})
}
