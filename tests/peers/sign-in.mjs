// Signs people in through oauth2-proxy and a local OpenID provider in headless Chromium, and prints what each saw as JSON.
// usage: node sign-in.mjs CHROMIUM PROXY CONFIG UPSTREAM SECRET EMAIL...
// Each browser also claims, in its own headers, to be the first EMAIL. An address that starts with `unverified` is so.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import Provider from 'oidc-provider';
import { chromium } from 'playwright-core';

/** @import { Browser } from 'playwright-core' */

const [executablePath, proxyProgram, config, upstream, secret, ...people] = process.argv.slice(2);
const clientSecret = randomBytes(16).toString('hex');
// The provider writes its notices there.
console.info = console.error;

async function listen() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  return { server, url: `http://127.0.0.1:${port}` };
}

/** @param {string} site */
async function startProvider(site) {
  const { server, url } = await listen();
  const provider = new Provider(url, {
    clients: [{ client_id: 'tacet', client_secret: clientSecret, redirect_uris: [`${site}/oauth2/callback`] }],
    claims: { email: ['email', 'email_verified'], profile: ['name'] },
    conformIdTokenClaims: false,
    findAccount: (_context, id) => ({
      accountId: id,
      claims: () => ({ sub: id, email: id, email_verified: !id.startsWith('unverified') }),
    }),
  });
  server.on('request', provider.callback());
  return { server, url };
}

/**
 * @param {string} site
 * @param {string} issuer
 */
async function startProxy(site, issuer) {
  const options = {
    config,
    upstream,
    'oidc-issuer-url': issuer,
    'redirect-url': `${site}/oauth2/callback`,
    'http-address': new URL(site).host,
    'cookie-secure': false,
  };
  const env = {
    OAUTH2_PROXY_CLIENT_SECRET: clientSecret,
    OAUTH2_PROXY_COOKIE_SECRET: randomBytes(16).toString('hex'),
    OAUTH2_PROXY_BASIC_AUTH_PASSWORD: secret,
  };
  const flags = Object.entries(options).map(([name, value]) => `--${name}=${value}`);
  const proxy = spawn(proxyProgram, flags, { env, stdio: ['ignore', 2, 2] });
  while (!(await fetch(`${site}/ping`).catch(() => null))) {
    if (proxy.exitCode !== null) throw new Error('oauth2-proxy did not start');
  }
  return proxy;
}

/**
 * @param {Browser} browser
 * @param {string} site
 * @param {string} email
 */
async function visit(browser, site, email) {
  const page = await browser.newPage({ extraHTTPHeaders: { 'X-Forwarded-Email': people[0] } });
  page.setDefaultTimeout(120_000);
  // The provider's form asks for a font from elsewhere.
  await page.route((url) => url.hostname !== '127.0.0.1', (route) => route.abort());
  const before = (await page.request.get(`${site}/runs`, { maxRedirects: 0 })).status();
  await page.goto(`${site}/sessions`);
  await page.locator('[name=login]').fill(email);
  await page.locator('[name=password]').fill('any');
  await page.getByRole('button', { name: 'Sign-in' }).click();
  await page.getByRole('button', { name: 'Continue' }).click();
  await page.waitForURL((url) => url.origin === site);
  const reached = (await page.locator('a.brand').count()) > 0;
  if (reached) await page.getByRole('status').getByText('Live').waitFor();
  const html = await page.content();
  const graphql = await page.evaluate(async () => {
    const response = await fetch('/graphql', { method: 'POST', body: '{"query":"{ sessions { id } }"}' });
    return `${response.status} ${await response.text()}`;
  });
  const link = page.locator('main a[href^="session?"]').first();
  let session = '';
  if (await link.count()) {
    await link.click();
    await page.waitForURL((url) => url.pathname === '/session');
    session = await page.locator('h1').innerText();
  }
  await page.close();
  return { before, reached, html, graphql, session };
}

const { server: placeholder, url: site } = await listen();
const provider = await startProvider(site);
await once(placeholder.close(), 'close');
const proxy = await startProxy(site, provider.url);
try {
  const args = ['--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
  const browser = await chromium.launch({ executablePath, args });
  try {
    /** @type {Record<string, object>} */
    const seen = {};
    for (const email of people) seen[email] = await visit(browser, site, email);
    console.log(JSON.stringify(seen));
  } finally {
    await browser.close();
  }
} finally {
  proxy.kill();
  provider.server.close().closeAllConnections();
}
