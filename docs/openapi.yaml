openapi: 3.1.0
info:
  title: Espalier
  version: "1"
  description: >
    The JSON is that of the commands. An error is {"error": text} with status 400, 401, 403, 404, 405,
    409, 413, 500 or 503. Beside these routes, /healthz needs no token, and /metrics is for Prometheus.
    Every route names the revision of the index in the header Espalier-Revision, and takes one as `revision`
    in its query. If the index is at another, the status is 409.
servers: [{url: "http://127.0.0.1:8080"}]
security: [{}, {token: []}]
paths:
  /api/v1/info:
    get: {summary: "The index, and any build that is running", responses: {"200": {$ref: "#/components/responses/Info"}}}
  /api/v1/nodes/{id}:
    get:
      summary: One level. The top is root; the id of a node that is gone leads to its nearest ancestor.
      parameters:
        - &id {name: id, in: path, required: true, schema: {type: string}}
        - &q {name: q, in: query, description: What was typed., schema: {type: string}}
        - &mode {name: mode, in: query, schema: {enum: [both, text, visual]}}
        - &where {name: where, in: query, description: FIELD=VALUE or FIELD!=VALUE., schema: {type: array, items: {type: string}}}
        - &from {name: from, in: query, schema: {type: string, examples: ["1920", "2019-05-04"]}}
        - &to {name: to, in: query, schema: {type: string}}
        - &sort {name: sort, in: query, schema: {enum: [relevance, tree, date, -date]}}
        - &stacked {name: stacked, in: query, description: One picture for each stack of copies., schema: {type: boolean}}
        - &offset {name: offset, in: query, schema: {type: integer, minimum: 0}}
        - &limit {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000}}
        - &revision {name: revision, in: query, description: "The Espalier-Revision of an earlier page. If the index has changed since, the status is 409.", schema: {type: string}}
        - {name: deep, in: query, description: Include the children's children., schema: {type: boolean}}
      responses: {"200": {$ref: "#/components/responses/Node"}}
  /api/v1/search:
    get:
      summary: A page of hits. With no q, all the pictures of a branch.
      parameters: [*q, *mode, *where, *from, *to, *sort, *stacked, *offset, *limit, *revision,
        &in {name: in, in: query, description: A node., schema: {type: string}},
        {name: group, in: query, schema: {enum: [entity]}},
        {name: grain, in: query, schema: {type: number, minimum: -3, maximum: 3}},
        {name: threshold, in: query, schema: {type: number, minimum: 0, maximum: 1}},
        {name: context, in: query, schema: {enum: [query, picture, page]}}]
      responses: {"200": {$ref: "#/components/responses/Results"}}
  /api/v1/facets:
    get:
      summary: Hits counted by field and by date. Limit is the number of values for each field.
      parameters: [*q, *mode, *where, *from, *to, *in, *limit]
      responses: {"200": {$ref: "#/components/responses/Facets"}}
  /api/v1/suggest:
    get: {summary: Completions of the last word, parameters: [*q, *limit], responses: {"200": {$ref: "#/components/responses/Suggestions"}}}
  /api/v1/duplicates:
    get: {summary: Stacks of copies, parameters: [*offset, *limit, *revision], responses: {"200": {$ref: "#/components/responses/Duplicates"}}}
  /api/v1/skipped:
    get: {summary: What was left out, parameters: [*offset, *limit, *revision], responses: {"200": {$ref: "#/components/responses/Skips"}}}
  /api/v1/items/{id}:
    get: {summary: All that is known of a picture, parameters: [*id], responses: {"200": {$ref: "#/components/responses/Detail"}}}
  /api/v1/items/{id}/stack:
    get: {summary: A picture and its copies, parameters: [*id], responses: {"200": {$ref: "#/components/responses/Stack"}}}
  /api/v1/items/{id}/similar:
    get: {summary: The nearest pictures, parameters: [*id, *limit], responses: {"200": {$ref: "#/components/responses/Hits"}}}
  /api/v1/similar:
    post:
      summary: The pictures nearest to the one in the body, of up to 64 MiB
      parameters: [*limit]
      requestBody: {content: {application/octet-stream: {}}}
      responses: {"200": {$ref: "#/components/responses/Hits"}}
  /api/v1/items/{id}/thumb:
    get: &picture
      summary: An upright JPEG without metadata
      parameters: [*id, {name: size, in: query, schema: {type: integer, minimum: 16, maximum: 4096}}]
      responses: {"200": {description: The picture., content: {image/jpeg: {}}}}
  /api/v1/items/{id}/preview:
    get: *picture
  /api/v1/items/{id}/original:
    get: {summary: "The file's own bytes, with ranges, unless it has changed since it was indexed", parameters: [*id], responses: {"200": {description: The file.}}}
  /api/v1/export:
    get: &export
      summary: Some pictures and the hits in some nodes, or else all hits. POST takes the same values as a form.
      parameters: [*q, *mode, *where, *from, *to, *in,
        {name: format, in: query, required: true, schema: {enum: [csv, jsonl, parquet, npy, paths, zip]}},
        {name: ids, in: query, description: Separated by commas., schema: {type: string}},
        {name: nodes, in: query, description: Separated by commas., schema: {type: string}}]
      responses: {"200": {description: "A download. A zip has the originals and their companions, and names in missing.txt any that have gone or changed."}}
    post: *export
components:
  securitySchemes: {token: {type: http, scheme: bearer}}
  responses:
    Info: {description: The index., headers: &revised {Espalier-Revision: {description: Changes with the index., schema: {type: string}}}, content: {application/json: {schema: {$ref: "#/components/schemas/Info"}}}}
    Node: {description: The level., headers: *revised, content: {application/json: {schema: {$ref: "#/components/schemas/Node"}}}}
    Results: {description: The page., headers: *revised, content: {application/json: {schema: {$ref: "#/components/schemas/Results"}}}}
    Facets: {description: The counts., headers: *revised, content: {application/json: {schema: {$ref: "#/components/schemas/Facets"}}}}
    Detail: {description: The picture., headers: *revised, content: {application/json: {schema: {$ref: "#/components/schemas/Detail"}}}}
    Stack: {description: "The best copy first. A copy is spare if its whole file can go with no picture lost.", headers: *revised, content: {application/json: {schema: {$ref: "#/components/schemas/Stack"}}}}
    Hits: {description: The nearest first., headers: *revised, content: {application/json: {schema: {properties: {hits: &items {type: array, items: {$ref: "#/components/schemas/Item"}}}}}}}
    Suggestions: {description: The commonest first., headers: *revised, content: {application/json: {schema: {properties: {suggestions: &counts {type: array, items: {properties: {value: &text {type: string}, count: &whole {type: integer}}}}}}}}}
    Duplicates: {description: The largest first., headers: *revised, content: {application/json: {schema: {properties: {total: *whole, stacks: {type: array, items: {$ref: "#/components/schemas/Stack"}}}}}}}
    Skips: {description: The files., headers: *revised, content: {application/json: {schema: {type: array, items: {properties: {source: *text, reason: *text}}}}}}
  schemas:
    Item:
      properties: &item
        {id: *text, source: *text, node: *text, branch: &texts {type: array, items: *text}, title: *text, caption: *text, tags: *texts,
         taken: *text, width: *whole, height: *whole, name: *text, label: *text, kind: *text, machine_tags: *texts, frame: *whole,
         time: &number {type: number}, stack: *whole, best: {type: boolean}, spare: {type: boolean}, score: *number, marks: *texts}
    Crumb: {properties: &crumb {id: *text, label: *text, count: *whole}}
    Detail:
      properties:
        {<<: *item, path: *text, format: *text, bytes: *whole, alt: *text, camera: *text, gps: {properties: {latitude: *number, longitude: *number}},
         fields: {type: array, items: {properties: {name: *text, value: *text}}}, companions: *texts, page: *text, page_title: *text,
         taken_from: *text, turned: {type: boolean}, toned: {type: boolean}, context: *text, concepts: *texts, warning: *text, unavailable: *text, position: *whole,
         trail: &crumbs {type: array, items: {$ref: "#/components/schemas/Crumb"}}}
    Card: {properties: &card {<<: *crumb, hits: *whole, groups: *whole, covers: *texts, children: {type: array, items: {$ref: "#/components/schemas/Card"}}}}
    Node: {properties: {<<: *card, path: *crumbs, siblings: *crumbs, items: *items, corrected: *text, warning: *text}}
    Results:
      properties: {total: *whole, offset: *whole, hits: *items, groups: {type: array, items: {properties: {concepts: *texts, ids: *texts}}}, corrected: *text, warning: *text, hint: *text}
    Facets:
      properties:
        {total: *whole, undated: *whole, fields: {type: array, items: {properties: {field: *text, values: *counts, more: &flag {type: boolean}}}},
         dates: {type: array, items: {properties: {from: *text, to: *text, count: *whole}}}}
    Stack: {properties: {count: *whole, exact: *flag, items: *items}}
    Info:
      properties:
        {index: *text, name: *text, format: *whole, sources: *texts, generation: *whole, built: *text, items: *whole, skipped: *whole,
         stacks: *whole, nodes: *whole, leaves: *whole, depth: *whole, dimensions: *whole, segments: *whole, fanout: *whole,
         leaf_size: *whole, balance: *number, seed: *whole, text_weight: *number, path_text: *flag, thumb_size: *whole, kb: *text,
         split: {type: string, enum: [subjects, even]},
         model: *text, visual: *flag, hint: *text, fields: *texts, suggestions: *texts,
         progress: {properties: {stage: *text, done: *whole, total: *whole, seconds_left: *number, bytes: *whole}}}
