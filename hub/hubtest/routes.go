package hubtest

import (
	"cmp"
	"encoding/json/v2"
	"net/http"
	"strings"
)

func (h *Hub) newAPIHandler() http.Handler {
	const api, web = "/api/datasets/{ns}/{name}", "/datasets/{ns}/{name}"
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/whoami-v2", h.handleWhoAmI)
	mux.HandleFunc("POST /api/repos/create", h.handleCreateRepo)
	mux.HandleFunc("POST /api/validate-yaml", h.handleValidateCard)
	mux.HandleFunc("POST /api/complete_multipart", h.handleCompleteMultipart)
	mux.HandleFunc("GET /api/buckets/{ns}/{name}/tree", h.handleBucketTree)
	mux.HandleFunc("GET /api/buckets/{ns}/{name}/tree/{path...}", h.handleBucketTree)
	mux.HandleFunc("GET /buckets/{ns}/{name}/resolve/{path...}", h.handleBucketFile)
	for pattern, handle := range map[string]func(repoRequest){
		"GET " + api:                                        h.handleInfo,
		"GET " + api + "/revision/{rev}":                    h.handleInfo,
		"GET " + api + "/refs":                              h.handleRefs,
		"GET " + api + "/commits/{rev}":                     h.handleListCommits,
		"GET " + api + "/tree/{rev}":                        h.handleTree,
		"GET " + api + "/tree/{rev}/{path...}":              h.handleTree,
		"POST " + api + "/paths-info/{rev}":                 h.handlePathsInfo,
		"GET " + web + "/resolve/{rev}/{path...}":           h.handleResolve,
		"GET /api/resolve-cache" + web + "/{rev}/{path...}": h.handleBlob,
		"POST " + api + "/preupload/{rev}":                  requireWriteToken(h.handlePreupload),
		"POST " + api + "/commit/{rev}":                     requireWriteToken(h.handleCommit),
		"POST " + web + "/info/lfs/objects/batch":           requireWriteToken(h.handleLFSBatch),
		"POST " + web + "/info/lfs/objects/verify":          requireWriteToken(h.handleLFSVerify),
	} {
		mux.HandleFunc(pattern, h.withRevision(handle))
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if token := parseBearerToken(r); token != "" && token != Token && token != ReadToken {
			writeError(w, http.StatusUnauthorized, "", "Invalid credentials in Authorization header")
			return
		}
		mux.ServeHTTP(w, r)
	})
}

func parseBearerToken(r *http.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

func parseRepoID(r *http.Request) string {
	return r.PathValue("ns") + "/" + strings.TrimSuffix(r.PathValue("name"), ".git")
}

// A repoRequest is a request for a dataset and revision that exist and that the client may read.
type repoRequest struct {
	http.ResponseWriter
	request *http.Request
	id, ref string
	dataset *dataset
	commit  *commit
}

// withRevision resolves the dataset and revision in the request's path, and calls handle or writes
// the Hub's error.
func (h *Hub) withRevision(handle func(repoRequest)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		d, ref := h.datasets[parseRepoID(r)], cmp.Or(r.PathValue("rev"), "main")
		switch {
		case parseBearerToken(r) == "" && (d == nil || d.private):
			writeError(w, http.StatusUnauthorized, "", "Invalid username or password.")
		case d == nil:
			writeError(w, http.StatusNotFound, "RepoNotFound", "Repository not found")
		case d.refs[ref] == nil:
			writeError(w, http.StatusNotFound, "RevisionNotFound", "Invalid rev id")
		default:
			w.Header().Set("X-Repo-Commit", d.refs[ref].id)
			handle(repoRequest{w, r, parseRepoID(r), ref, d, d.refs[ref]})
		}
	}
}

func requireWriteToken(handle func(repoRequest)) func(repoRequest) {
	return func(call repoRequest) {
		if checkWriteToken(call, call.request) {
			handle(call)
		}
	}
}

// checkWriteToken reports whether r has the write token, and writes the Hub's error if not.
func checkWriteToken(w http.ResponseWriter, r *http.Request) bool {
	switch parseBearerToken(r) {
	case "":
		writeError(w, http.StatusUnauthorized, "", "Invalid username or password.")
	case ReadToken:
		writeError(w, http.StatusForbidden, "", "You must use a write token to upload to a repository.")
	}
	return parseBearerToken(r) == Token
}

func (h *Hub) handleWhoAmI(w http.ResponseWriter, r *http.Request) {
	type account struct {
		Name string    `json:"name"`
		Orgs []account `json:"orgs,omitzero"`
	}
	if parseBearerToken(r) == "" {
		writeError(w, http.StatusUnauthorized, "", "Invalid username or password.")
		return
	}
	writeJSON(w, account{User, []account{{Name: Org}}})
}

func writeJSON[Body any](w http.ResponseWriter, reply Body) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.MarshalWrite(w, reply)
}

func writeError(w http.ResponseWriter, status int, code, message string) {
	if code != "" {
		w.Header().Set("X-Error-Code", code)
	}
	w.Header().Set("X-Error-Message", message)
	w.WriteHeader(status)
	writeJSON(w, map[string]string{"error": message})
}

// decodeRequest decodes the JSON body of r. On failure it writes status 400 and returns false.
func decodeRequest[Body any](w http.ResponseWriter, r *http.Request, body *Body) bool {
	err := json.UnmarshalRead(r.Body, body)
	if err != nil {
		writeError(w, http.StatusBadRequest, "", "The body is not the JSON expected")
	}
	return err == nil
}
