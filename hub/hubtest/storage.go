package hubtest

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"
)

// Signature is the query of every signed URL. Tests check that no error contains it.
const Signature = "sig=hubtest-signature"

func (h *Hub) signObjectURL(oid string) string { return h.StorageURL + "/lfs/" + oid + "?" + Signature }

func (h *Hub) newStorageHandler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /lfs/{oid}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(h.objects[r.PathValue("oid")]))
	})
	mux.HandleFunc("PUT /lfs/{oid}", h.handlePutObject)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// S3 rejects an Authorization header on a signed URL, and a body of unknown length.
		if parseBearerToken(r) != "" || r.ContentLength < 0 {
			http.Error(w, "<Error><Code>InvalidArgument</Code></Error>", http.StatusBadRequest)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

func computeETag(content []byte) string { return fmt.Sprintf(`"%x"`, sha256.Sum256(content)) }

func (h *Hub) handlePutObject(w http.ResponseWriter, r *http.Request) {
	content, _ := io.ReadAll(r.Body)
	w.Header().Set("ETag", computeETag(content))
	if number := r.URL.Query().Get("partNumber"); number != "" {
		h.parts[r.PathValue("oid")+"/"+number] = content
		return
	}
	h.storeObject(w, r.PathValue("oid"), content)
}

func (h *Hub) storeObject(w http.ResponseWriter, oid string, content []byte) {
	if fmt.Sprintf("%x", sha256.Sum256(content)) != oid {
		writeError(w, http.StatusBadRequest, "", "The content does not have this hash")
		return
	}
	h.objects[oid] = content
}

type lfsAction struct {
	Href   string            `json:"href"`
	Header map[string]string `json:"header,omitzero"`
}

type lfsObject struct {
	OID     string               `json:"oid"`
	Size    int                  `json:"size"`
	Actions map[string]lfsAction `json:"actions,omitzero"`
}

func (h *Hub) handleLFSBatch(call repoRequest) {
	var body struct {
		Objects []lfsObject `json:"objects"`
	}
	if !decodeRequest(call, call.request, &body) {
		return
	}
	verify := lfsAction{Href: h.URL + "/datasets/" + call.id + ".git/info/lfs/objects/verify"}
	for i, object := range body.Objects {
		if h.objects[object.OID] == nil {
			body.Objects[i].Actions = map[string]lfsAction{"upload": h.newUploadAction(object), "verify": verify}
		}
	}
	writeJSON(call, body)
}

func (h *Hub) newUploadAction(object lfsObject) lfsAction {
	if object.Size <= h.PartSize {
		return lfsAction{Href: h.signObjectURL(object.OID)}
	}
	header := map[string]string{"chunk_size": strconv.Itoa(h.PartSize)}
	for number := 1; (number-1)*h.PartSize < object.Size; number++ {
		header[fmt.Sprintf("%05d", number)] = fmt.Sprint(h.signObjectURL(object.OID), "&partNumber=", number)
	}
	return lfsAction{h.URL + "/api/complete_multipart?" + Signature, header}
}

func (h *Hub) handleCompleteMultipart(w http.ResponseWriter, r *http.Request) {
	var body struct {
		OID   string `json:"oid"`
		Parts []struct {
			Number int    `json:"partNumber"`
			ETag   string `json:"etag"`
		} `json:"parts"`
	}
	if !decodeRequest(w, r, &body) {
		return
	}
	var contents [][]byte
	for _, part := range body.Parts {
		content := h.parts[fmt.Sprint(body.OID, "/", part.Number)]
		contents = append(contents, content)
		if computeETag(content) != part.ETag {
			writeError(w, http.StatusBadRequest, "", "Invalid part")
			return
		}
	}
	h.storeObject(w, body.OID, bytes.Join(contents, nil))
}

func (h *Hub) handleLFSVerify(call repoRequest) {
	var object lfsObject
	if decodeRequest(call, call.request, &object) && len(h.objects[object.OID]) != object.Size {
		writeError(call, http.StatusNotFound, "", "Object not found")
	}
}
