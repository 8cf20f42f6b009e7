// Reads {url, calls}, makes the calls with the npm SDK, and prints each result or failure.
import { readFileSync } from 'node:fs';
import { ChaintoolError, createClient } from '../../../sdk/src/index.ts';

const { url, calls } = JSON.parse(readFileSync(0, 'utf8'));
const client = createClient({ url });
const results = [];
for (const { name, input } of calls) {
  results.push(
    await client.call(name, input).catch((error) => {
      if (!(error instanceof ChaintoolError)) throw error;
      return { error };
    }),
  );
}
console.log(JSON.stringify(results));
