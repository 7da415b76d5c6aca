// A Seed vault on loopback, made of Seed's own functions. It prints its port, and ends when its input closes.
import { createServer } from "node:http";
import * as blobs from "@seed-hypermedia/client/blobs";
import * as hmauth from "@seed-hypermedia/client/hmauth";

const CONSENT = `<!doctype html><title>Vault</title><h1>Allow this site?</h1>
<label>Seed <input id="seed"></label><label>Name <input id="who"></label>
<button onclick="answer({ seed: seed.value, name: who.value })">Allow</button>
<button onclick="answer({})">Deny</button>
<script>
  async function answer(choice) {
    const reply = await fetch(location.href, { method: "POST", body: JSON.stringify(choice) });
    location.href = await reply.text();
  }
</script>`;

async function callbackFor(asked, { seed, name }) {
  if (!seed) return `${asked.redirectUri}?error=access_denied&state=${asked.state}`;
  const account = blobs.nobleKeyPairFromSeed(new Uint8Array(Buffer.from(seed, "hex")));
  const delegate = blobs.principalFromString(asked.sessionKeyPrincipal);
  const capability = await hmauth.createDelegation(account, delegate, asked.clientId);
  const profile = await blobs.createProfile(account, { name }, Date.now());
  return hmauth.buildCallbackUrl(asked.redirectUri, asked.state, account.principal, capability, profile);
}

const server = createServer(async (request, response) => {
  const origin = `http://${request.headers.host}`;
  try {
    if (!request.url.startsWith(`/vault${hmauth.DELEGATION_PATH}?`)) throw new Error("No such page");
    const asked = hmauth.parseDelegationRequest(origin + request.url);
    await hmauth.verifyDelegationRequestProof(asked, origin);
    if (request.method === "GET") return response.setHeader("content-type", "text/html").end(CONSENT);
    response.end(await callbackFor(asked, JSON.parse(Buffer.concat(await request.toArray()))));
  } catch (error) {
    response.writeHead(400).end(error.message);
  }
});
server.listen(0, "127.0.0.1", () => console.log(server.address().port));
process.stdin.on("end", () => process.exit()).resume();
