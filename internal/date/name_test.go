package date

import "testing"

func TestDatesInNames(t *testing.T) {
	for want, names := range map[Claim][]string{
		{"2021-03-14T18:22:05", Name}: {
			"IMG_20210314_182205.jpg", "VID_20210314_182205_1.mp4", "20210314_182205(0).jpg", "IMG_20210314_182205123_HDR.jpg",
			"IMG20210314182205.jpg", "DJI_20210314182205_0001_D.JPG", "00100dPORTRAIT_00100_BURST20210314182205123_COVER.jpg",
			"2021-03-14 18.22.05.jpg", "Screenshot_2021-03-14-18-22-05-123_com.app.png", "Screenshot 2021-03-14 182205.png",
			"Screenshot from 2021-03-14 18-22-05.png", "Screen Shot 2021-03-14 at 6.22.05 PM.png",
			"Screenshot 2021-03-14 at 6.22.05\u202fpm.png", "Bildschirmfoto 2021-03-14 um 18.22.05.png",
			"Capture d’e\u0301cran 2021-03-14 a\u0300 18.22.05.png", "Captura de pantalla 2021-03-14 a la(s) 6.22.05 p. m..png",
			"Снимок экрана 2021-03-14 в 18.22.05.png", "截屏2021-03-14 下午6.22.05.png", "스크린샷 2021-03-14 오후 6.22.05.png",
			"signal-2021-03-14-18-22-05-123.jpg", "photo_12@14-03-2021_18-22-05.jpg", "WIN_20210314_18_22_05_Pro.jpg",
			"KakaoTalk_20210314_182205123.jpg", "00100lrPORTRAIT_00100_BURST20210314182205123_COVER.jpg",
			"Captura de pantalla 2021-03-14 a la(s) 6.22.05\u202fp.\u00a0m..png", "Ekran Resmi 2021-03-14 ÖS 6.22.05.png",
			"Στιγμιότυπο οθόνης 2021-03-14, 6.22.05 μμ.png", "Ảnh chụp Màn hình 2021-03-14 lúc 6.22.05 CH.png",
			"Photo 2021-03-14, 6 22 05 PM.jpg", "Screenshot 2021-03-14 at 6.22.05 PM_2.png",
		},
		{"2021-03-14T00:22:05", Name}:    {"Screenshot 2021-03-14 at 12.22.05 AM.png", "IMG_20210314_242205.jpg"},
		{"2021-03-14T06:22:05", Name}:    {"2021-03-14 06.22.05 church.jpg", "2021-03-14 06.22.05.png"},
		{"2021-03-14", Name}:             {"VID-20210314-WA0001.mp4", "WP_20210314_001.jpg", "signal-2021-03-14.jpg"},
		{"2021-03-14T18:22:05", NameUTC}: {"PXL_20210314_182205123.MP.jpg", "mmexport1615746125000.jpg", "20210314_182205123_iOS.heic"},
		{}: {
			"sku-20191234.jpg", "sku-20190314.jpg", "20190314.jpg", "IMG_2021.jpg", "IMG_20211314_182205.jpg", "IMG_20210230_101010.jpg",
			"000000201903.jpg", "n02019031_4182.JPEG", "2007_000027.jpg", "1615746125000.jpg", "120210314_182205.jpg",
			"20190314_8f2c1a9b3d.jpg", "20190314_1822051234_b.jpg", "ILSVRC2012_val_00000001.JPEG", "IMG_20190314567.jpg",
			"2019-03-14.jpg", "part_20910314_182205.jpg", "19510314_182205.jpg",
		},
	} {
		for _, name := range names {
			if got := OfName(name); got != want {
				t.Errorf("%s: got %v, want %v", name, got, want)
			}
		}
	}
}

func FuzzName(f *testing.F) {
	f.Add("Screenshot 2021-03-14 at 6.22.05 PM.png")
	f.Fuzz(func(t *testing.T, name string) {
		claim := OfName(name)
		if _, _, ok := Span(claim.Date); ok != (claim != Claim{}) {
			t.Errorf("got %v", claim)
		}
	})
}

func TestTheOrderOfTrust(t *testing.T) {
	const local, utc, later = "2019-12-31T20:30:00", "2020-01-01T04:30:00", "2024-06-01T09:00:00"
	for _, c := range []struct {
		outer, inner Claim
		outerWins    bool
	}{
		{Claim{later, Stated}, Claim{local, Capture}, true},
		{Claim{later, Capture}, Claim{local, Capture}, true},
		{Claim{"2019-12-31", Capture}, Claim{local, Capture}, false},
		{Claim{"2019-12-31", Stated}, Claim{local, Capture}, true},
		{Claim{utc, CaptureUTC}, Claim{local, Capture}, false},
		{Claim{later, CaptureUTC}, Claim{local, Capture}, true},
		{Claim{utc, CaptureUTC}, Claim{local, Digitized}, false},
		{Claim{utc, CaptureUTC}, Claim{local, Name}, false},
		{Claim{utc, CaptureUTC}, Claim{later, Name}, true},
		{Claim{utc, CaptureUTC}, Claim{local, Edit}, true},
		{Claim{later, Creation}, Claim{local, Capture}, false},
		{Claim{later, Creation}, Claim{local, Digitized}, false},
		{Claim{later, Creation}, Claim{local, Name}, false},
		{Claim{local, Creation}, Claim{"2019-12-31", Name}, true},
		{Claim{local, Creation}, Claim{later, Name}, true},
		{Claim{"1950", Creation}, Claim{local, Capture}, true},
		{Claim{utc, CreationUTC}, Claim{local, Name}, false},
		{Claim{later, Edit}, Claim{"2019-12-31", GPS}, false},
		{Claim{later, Edit}, Claim{}, true},
		{Claim{}, Claim{later, Edit}, false},
	} {
		want := c.inner
		if c.outerWins {
			want = c.outer
		}
		if got := Correct(c.outer, c.inner); got != want {
			t.Errorf("%v over %v: got %v", c.outer, c.inner, got)
		}
	}
}
