package webui_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/espalier/espalier/index"
	"github.com/espalier/espalier/webui"
)

func ExampleHandler() {
	x, err := index.Open("../index/testdata/format1/index", index.Options{})
	if err != nil {
		panic(err)
	}
	defer x.Close()
	server := httptest.NewServer(webui.Handler(x, webui.Options{BasePath: "/pictures"}))
	defer server.Close()
	response, err := http.Get(server.URL + "/pictures/api/v1/search?q=jaguar")
	if err != nil {
		panic(err)
	}
	defer response.Body.Close()
	var results index.Results
	_ = json.NewDecoder(response.Body).Decode(&results)
	fmt.Println(results.Total, "hits")
	// Output: 2 hits
}
