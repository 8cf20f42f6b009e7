// Bundles src into dist, which the Go package embeds. With --check it only compares, and fails if dist is stale.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { build } from 'esbuild';
import { notices } from './notices.ts';

const root = dirname(import.meta.dirname);
const dist = join(root, 'dist');
const posix = (path: string): string => path.replaceAll('\\', '/');

/** Returns the bundle's files by their path within dist. */
async function bundle(): Promise<Map<string, Buffer>> {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: { app: 'src/main.tsx', style: 'src/styles/main.css', icon: 'src/icon.svg' },
    outdir: 'dist/assets',
    entryNames: '[name]-[hash]',
    chunkNames: '[name]-[hash]',
    loader: { '.svg': 'copy' },
    bundle: true,
    splitting: true,
    minify: true,
    format: 'esm',
    target: ['es2022', 'chrome111', 'firefox115', 'safari16.4'],
    define: { global: 'globalThis' },
    legalComments: 'eof',
    metafile: true,
    write: false,
  });
  const files = new Map(outputFiles.map((file) => [posix(relative(dist, file.path)), Buffer.from(file.contents)]));

  const bundled = Object.values(metafile.outputs).flatMap(({ inputs }) =>
    Object.keys(inputs).filter((path) => inputs[path]?.bytesInOutput),
  );
  const licences = notices(root, bundled);
  files.set(
    `assets/licences-${createHash('sha256').update(licences).digest('hex').slice(0, 8)}.txt`,
    Buffer.from(licences),
  );

  const shell = readFileSync(join(root, 'src/index.html'), 'utf8').replace(
    /assets\/(\w+)\.(\w+)/g,
    (_, name, extension) => {
      const hashed = [...files.keys()].find((path) => path.startsWith(`assets/${name}-`) && path.endsWith(extension));
      if (!hashed) throw new Error(`src/index.html names ${name}.${extension}, which is not in the bundle`);
      return hashed;
    },
  );
  return files.set('index.html', Buffer.from(shell));
}

function staleFiles(files: Map<string, Buffer>): string[] {
  const present = readdirSync(dist, { recursive: true, encoding: 'utf8' })
    .filter((path) => statSync(join(dist, path)).isFile())
    .map(posix);
  return [...new Set([...present, ...files.keys()])].filter(
    (path) => !existsSync(join(dist, path)) || !files.get(path)?.equals(readFileSync(join(dist, path))),
  );
}

const files = await bundle();
if (process.argv.includes('--check')) {
  const stale = staleFiles(files);
  if (stale.length > 0) {
    console.error(`web/dist is stale (${stale.join(', ')}). Run "npm run build" in web/ and commit the result.`);
    process.exitCode = 1;
  }
} else {
  rmSync(dist, { recursive: true, force: true });
  for (const [path, content] of files) {
    mkdirSync(dirname(join(dist, path)), { recursive: true });
    writeFileSync(join(dist, path), content);
    console.log(`${String(content.length).padStart(8)}  ${path}`);
  }
}
