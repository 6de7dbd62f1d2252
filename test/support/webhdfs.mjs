// A stand-in for a NameNode and a DataNode, in memory, after Hadoop's page "WebHDFS REST API". Anything under /private
// is denied.
import { posix } from "node:path";
import { serve } from "./http.mjs";

const CLASSES = {
  FileNotFoundException: "java.io",
  IOException: "java.io",
  AccessControlException: "org.apache.hadoop.security",
  StandbyException: "org.apache.hadoop.ipc",
};

function fault(exception, message) {
  const javaClassName = `${CLASSES[exception] ?? "org.apache.hadoop.fs"}.${exception}`;
  const status = exception === "FileNotFoundException" ? 404 : 403;
  return { status, body: { RemoteException: { exception, javaClassName, message } } };
}

const outcome = boolean => ({ body: { boolean } });

/** `isGateway` has it ignore the options of a rename, as HttpFS does. With `token`, it takes nobody without that. */
export async function startWebHdfs({ isGateway = false, isStandby = false, token } = {}) {
  let lastId = 16_384;
  const made = bytes => ({ bytes, fileId: ++lastId, time: Date.now(), permission: bytes ? "644" : "755" });
  const nodes = new Map([["/", made()]]);
  const below = path => [...nodes.keys()].filter(other => other !== path && other.startsWith(posix.join(path, "/")));
  const isFolder = path => nodes.has(path) && !nodes.get(path).bytes;

  function statusOf(path, pathSuffix) {
    const { bytes, fileId, time, permission } = nodes.get(path);
    const kind = bytes
      ? { type: "FILE", blockSize: 2 ** 27, replication: 1 }
      : { type: "DIRECTORY", blockSize: 0, replication: 0 };
    const times = { accessTime: time, modificationTime: time };
    return { ...kind, ...times, pathSuffix, fileId, permission, length: bytes?.length ?? 0, owner: "me", group: "us" };
  }

  function makeFolders(path) {
    if (!nodes.has(path) && makeFolders(posix.dirname(path))) nodes.set(path, made());
    return isFolder(path);
  }

  function rename(from, given, overwrites) {
    const to = !overwrites && isFolder(given) ? posix.join(given, posix.basename(from)) : given;
    const isPlaced = nodes.has(from) && isFolder(posix.dirname(to));
    if (!overwrites && (!isPlaced || nodes.has(to))) return outcome(false);
    if (!isPlaced) return fault("FileNotFoundException", `rename source ${from} is not found.`);
    if (nodes.has(to) && (isFolder(to) !== isFolder(from) || below(to).length > 0)) {
      return fault("IOException", `rename destination directory is not empty: ${to}`);
    }
    for (const path of [from, ...below(from)]) {
      nodes.set(to + path.slice(from.length), nodes.get(path));
      nodes.delete(path);
    }
    return overwrites ? {} : outcome(true);
  }

  function parse({ url }) {
    const path = posix.resolve("/", decodeURIComponent(url.pathname.slice("/webhdfs/v1".length)));
    return { path, ...Object.fromEntries(url.searchParams) };
  }

  const dataNode = await serve(call => {
    const { path, op, offset = 0, length = Infinity, overwrite } = parse(call);
    if (op === "OPEN") {
      const bytes = nodes.get(path)?.bytes?.subarray(Number(offset), Number(offset) + Number(length));
      return bytes ? { body: bytes } : fault("FileNotFoundException", `File ${path} not found.`);
    }
    if (isFolder(path) || (nodes.has(path) && overwrite !== "true")) return fault("FileAlreadyExistsException", path);
    if (!makeFolders(posix.dirname(path))) return fault("ParentNotDirectoryException", path);
    nodes.set(path, made(call.body));
    return { status: 201 };
  });

  const nameNode = await serve(call => {
    const { path, op, destination, renameoptions, recursive, permission, delegation } = parse(call);
    if (isStandby) return fault("StandbyException", "Operation category READ is not supported in state standby");
    if (token && delegation !== token) return { status: 401, body: "Authentication required" };
    if (path.startsWith("/private")) return fault("AccessControlException", "Permission denied: access=EXECUTE");
    const onward = { status: 307, headers: { location: dataNode.url + call.url.pathname + call.url.search } };
    const action = `${call.method} ${op}`;
    if (action === "PUT CREATE") return onward;
    if (action === "PUT MKDIRS") return makeFolders(path) ? outcome(true) : fault("ParentNotDirectoryException", path);
    if (action === "PUT RENAME") return rename(path, destination, !isGateway && renameoptions === "OVERWRITE");
    if (action === "DELETE DELETE") {
      if (recursive !== "true" && below(path).length > 0) return fault("PathIsNotEmptyDirectoryException", path);
      for (const inner of below(path)) nodes.delete(inner);
      return outcome(nodes.delete(path));
    }
    if (!nodes.has(path)) return fault("FileNotFoundException", `File does not exist: ${path}`);
    if (action === "GET OPEN") return onward;
    if (action === "GET GETFILESTATUS") return { body: { FileStatus: statusOf(path, "") } };
    if (action === "GET LISTSTATUS") {
      const children = below(path).filter(inner => posix.dirname(inner) === path);
      const FileStatus = isFolder(path)
        ? children.map(inner => statusOf(inner, posix.basename(inner)))
        : [statusOf(path, "")];
      return { body: { FileStatuses: { FileStatus } } };
    }
    if (action !== "PUT SETPERMISSION")
      return { ...fault("IllegalArgumentException", `Invalid value ${op}`), status: 400 };
    nodes.get(path).permission = permission;
    return {};
  });
  return { nodes, nameNode, host: nameNode.host, stop: () => void [nameNode.stop(), dataNode.stop()] };
}
