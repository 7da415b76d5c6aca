// Checks blobs with Seed's own package: a line of [cid, base64] pairs in, a line of verdicts out.
import { createInterface } from "node:readline";
import { commentRecordIdFromBlob } from "@seed-hypermedia/client";
import * as blobs from "@seed-hypermedia/client/blobs";
import { decode } from "@seed-hypermedia/client/cbor";

async function check([cid, base64]) {
  const data = new Uint8Array(Buffer.from(base64, "base64"));
  const blob = decode(data);
  if (!blobs.verify(blob)) throw new Error("its signature does not verify");
  const again = blobs.encode(blob);
  if (Buffer.compare(again.data, data)) throw new Error("it is not canonical DAG-CBOR");
  if (String(again.cid) !== cid) throw new Error(`its CID is ${again.cid}`);
  return { commentId: blob.type === "Comment" && !blob.id ? await commentRecordIdFromBlob(data) : null };
}

for await (const line of createInterface({ input: process.stdin })) {
  const verdicts = JSON.parse(line).map((each) => check(each).catch((error) => ({ fault: error.message })));
  console.log(JSON.stringify(await Promise.all(verdicts)));
}
