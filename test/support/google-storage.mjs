// A stand-in for Google Cloud Storage's JSON API, in memory, with the one bucket `lake`. It gives short pages, copies
// in two steps, and keeps only half of each part of an upload, all of which the real one may do.
import { rangeOf, serve } from "./http.mjs";

const PAGE_SIZE = 3;
const UPLOAD_QUANTUM = 2 ** 18;

const refusal = (code, message) => ({ status: code, body: { error: { code, message } } });

export async function startGoogleStorage(token) {
  const objects = new Map();
  const uploads = [];
  let generation = 1_700_000_000_000_000;

  function put(name, bytes, metadata) {
    const about = {
      name,
      metadata,
      size: `${bytes.length}`,
      generation: `${++generation}`,
      updated: new Date().toJSON(),
    };
    objects.set(name, { bytes, about });
    return { body: about };
  }

  function list({ prefix = "", delimiter, pageToken = "" }) {
    const cut = name => (delimiter && name.slice(0, name.indexOf(delimiter, prefix.length) + 1)) || name;
    const names = new Set([...objects.keys()].filter(name => name.startsWith(prefix)).map(cut));
    const left = [...names].sort().filter(name => name > pageToken);
    const page = left.slice(0, PAGE_SIZE);
    const isPrefix = name => delimiter && name !== prefix && name.endsWith(delimiter);
    const items = page.filter(name => !isPrefix(name)).map(name => objects.get(name).about);
    return { body: { items, prefixes: page.filter(isPrefix), nextPageToken: left[PAGE_SIZE] && page.at(-1) } };
  }

  function insert({ uploadType, name, ifGenerationMatch }, { headers, body }) {
    if (uploadType === "resumable") {
      const id = uploads.push({ name, bytes: Buffer.alloc(0) }) - 1;
      return { headers: { location: `${server.url}/upload/storage/v1/b/lake/o?upload_id=${id}` } };
    }
    const parts = `\r\n${body.toString("latin1")}`.split(`\r\n--${headers["content-type"].split("boundary=")[1]}`);
    const [json, bytes] = parts
      .slice(1, 3)
      .map(part => Buffer.from(part.slice(part.indexOf("\r\n\r\n") + 4), "latin1"));
    const about = { name, ...JSON.parse(json) };
    if (ifGenerationMatch === "0" && objects.has(about.name)) return refusal(412, "Precondition Failed");
    return put(about.name, bytes, about.metadata);
  }

  function resume(upload, { headers, body }) {
    const [, start = upload.bytes.length, total] = /^bytes (?:(\d+)-[\d*]+|\*)\/(.+)$/.exec(headers["content-range"]);
    const isLast = total !== "*";
    const isWrong = isLast ? Number(total) !== Number(start) + body.length : body.length % UPLOAD_QUANTUM;
    if (isWrong || Number(start) > upload.bytes.length) return refusal(400, "Invalid range");
    const kept = isLast ? body : body.subarray(0, Math.ceil(body.length / 2 / UPLOAD_QUANTUM) * UPLOAD_QUANTUM);
    upload.bytes = Buffer.concat([upload.bytes.subarray(0, Number(start)), kept]);
    return isLast
      ? put(upload.name, upload.bytes)
      : { status: 308, headers: { range: `bytes=0-${upload.bytes.length - 1}` } };
  }

  const server = await serve(call => {
    if (token && call.headers.authorization !== `Bearer ${token}`) return refusal(401, "Invalid Credentials");
    const query = Object.fromEntries(call.url.searchParams);
    const steps = call.url.pathname.replace(/^(\/upload)?\/storage\/v1\/b\//, "").split("/");
    const [bucket, , name, , , , , target] = steps.map(decodeURIComponent);
    if (bucket !== "lake") return refusal(404, "The specified bucket does not exist.");
    if (query.upload_id) return resume(uploads[query.upload_id], call);
    if (name === undefined) return call.method === "GET" ? list(query) : insert(query, call);
    if (!objects.has(name)) return refusal(404, `No such object: lake/${name}`);
    const { bytes, about } = objects.get(name);
    if ((query.ifGenerationMatch ?? about.generation) !== about.generation) return refusal(412, "Precondition Failed");
    if (call.method === "GET") return query.alt === "media" ? rangeOf(bytes, call.headers) : { body: about };
    if (call.method === "DELETE") return objects.delete(name) && { status: 204 };
    if (!query.rewriteToken) return { body: { done: false, rewriteToken: "half" } };
    return { body: { done: true, resource: put(target, bytes, about.metadata).body } };
  });
  const settings = { "spark.hadoop.fs.gs.storage.root.url": server.url, "hibana.gs.accessToken": token };
  return Object.assign(server, { objects, settings });
}
