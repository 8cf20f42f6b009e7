import assert from 'node:assert/strict';
import { test } from 'node:test';
import { draftFor, parseArgs } from '../src/forms/draft.ts';

const pair = { type: 'tuple', components: [{ type: 'uint256' }, { type: 'bool' }] };

test('an empty draft has the shape of its type', () => {
  assert.deepEqual(draftFor({ ...pair, type: 'tuple[2]' }), [
    ['', 'false'],
    ['', 'false'],
  ]);
  assert.deepEqual(draftFor({ type: 'address[2][]' }), []);
});

test('huge fixed arrays become one box for JSON, however they nest', () => {
  assert.equal(draftFor({ type: 'uint256[1000000000]' }), '');
  assert.equal(
    (draftFor({ type: `uint256${'[32]'.repeat(8)}` }) as string[]).flat(Number.POSITIVE_INFINITY).length,
    32,
  );
});

test('a shared value that does not fit stays whole, as text', () => {
  assert.equal(draftFor(pair, ['1', true, 'extra']), '["1",true,"extra"]');
  assert.equal(draftFor(pair, { a: '1' }), '{"a":"1"}');
  assert.equal(draftFor({ type: 'uint256' }, ['1']), '["1"]');
});

test('shared arguments keep every digit, and strings as they are', () => {
  assert.deepEqual(parseArgs('[9007199254740993, [-1], "a \\" 1", true]'), ['9007199254740993', ['-1'], 'a " 1', true]);
  assert.equal(parseArgs('{"a": 1}'), undefined);
  assert.equal(parseArgs('[1'), undefined);
});
