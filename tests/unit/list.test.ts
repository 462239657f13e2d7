import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseSpeed } from '../../src/formats/speed';
import { weightsIn } from '../../src/model/jobs/weights';
import { differencesOf } from '../../src/ui/state/namesakes';
import { Pace, progressOf } from '../../src/ui/state/progress';

test.each([
  ['', 0],
  ['2', 2e6],
  ['0,5', 5e5],
  ['0,125', 125e3],
  [' .5 ', 5e5],
  ['500k', 5e5],
  ['500 KB/s', 5e5],
  ['500 kb/s', 5e5],
  ['1,5M', 1.5e6],
  ['2 MiB/s', 2 ** 21],
  ['20 Mbit/s', 2.5e6],
  ['20 Mbps', 2.5e6],
  ['20 MBps', 20e6],
  ['4 Mb/s', 5e5],
  ['800 Kb/s', 1e5],
  ['800 B/s', 800],
  ['1,000', undefined],
  ['1.2.3', undefined],
  ['-1', undefined],
  ['1e3', undefined],
  ['fast', undefined],
])('the speed “%s” is %s', (text, bytesPerSecond) => expect(parseSpeed(text)).toBe(bytesPerSecond));

test('the share of equal files never falls, though each size is learned only as its file begins', () => {
  const steps = fc.array(fc.nat(24), { maxLength: 150 });
  const property = fc.property(steps, (order) => {
    const parts = Array.from({ length: 25 }, () => ({ files: 1, sized: 0, total: 0, stored: 0 }));
    for (const index of order) {
      parts[index] = { files: 1, sized: 1, total: 400, stored: Math.min(400, parts[index].stored + 100) };
      const { share, stored, bytesLeft } = progressOf(parts);
      expect(share).toBeCloseTo(stored / 10_000);
      expect(bytesLeft).toBeCloseTo(10_000 - stored);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

test('the share is of bytes once every size is known, and of files before', () => {
  const small = { files: 1, sized: 1, total: 10, stored: 10 };
  expect(progressOf([small, { files: 1, sized: 0, total: 0, stored: 0 }]).share).toBe(0.5);
  expect(progressOf([small, { files: 1, sized: 1, total: 90, stored: 0 }]).share).toBe(0.1);
});

test('one large file does not inflate the guess at the others', () => {
  const file = (total: number) => ({ files: 1, sized: 1, total, stored: 0 });
  const unknown = { files: 100, sized: 0, total: 0, stored: 0 };
  expect(progressOf([file(1e9), file(10), file(10), unknown]).bytesLeft).toBe(1e9 + 1020);
});

test('the pace includes the gaps between files', () => {
  const pace = new Pace();
  expect([0, 1000, 1000, 2000].map((stored, step) => pace.measure(step * 2000, stored))).toEqual([
    undefined,
    undefined,
    250,
    1000 / 3,
  ]);
});

test.each([
  [
    ['https://a.org/2023/x/data.gz', 'https://a.org/2024/x/data.gz'],
    ['2023', '2024'],
  ],
  [
    ['https://a.org/data.gz', 'https://b.org/data.gz'],
    ['a.org', 'b.org'],
  ],
  [
    ['https://a.org/get?id=1', 'https://a.org/get?id=2'],
    ['?id=1', '?id=2'],
  ],
  [
    ['https://a.org/pub/data.gz', 'https://a.org/pub/old/data.gz'],
    ['pub', 'old'],
  ],
])('rows of one name show what differs: %s', (ids, differences) => {
  const rows = [...ids.map((id) => ({ id, key: id, name: 'data.gz' })), { id: 'x', key: 'x', name: 'x' }];
  expect([...differencesOf(rows).values()]).toEqual(differences);
});

test.each([
  [
    {
      Safetensors: [
        'model-00001-of-00002.safetensors',
        'model-00002-of-00002.safetensors',
        'model.safetensors.index.json',
      ],
      'Safetensors FP16': ['unet/model.fp16.safetensors', 'model.safetensors.index.fp16.json'],
      PyTorch: ['pytorch_model.bin', 'pytorch_model.bin.index.json'],
      'PyTorch, consolidated': ['original/consolidated.00.pth'],
      TensorFlow: ['tf_model.h5'],
      Flax: ['flax_model.msgpack'],
      ONNX: ['onnx/model.onnx', 'onnx/model.onnx_data'],
      'ONNX Q4F16': ['onnx/model_q4f16.onnx'],
    },
  ],
  [
    {
      'GGUF Q4_K_M': ['Qwen2.5-7B-Q4_K_M.gguf'],
      'GGUF Q4_K_S': ['qwen2.5-7b.q4_k_s.gguf'],
      'GGUF IQ3_XXS': ['Qwen2.5-7B-IQ3_XXS.gguf'],
      'GGUF Q8_0': ['Q8_0/Qwen-00001-of-00002.gguf', 'Q8_0/Qwen-00002-of-00002.gguf'],
      'GGUF BF16': ['Qwen2.5-7B-bf16.gguf'],
    },
  ],
])('each form of the weights is one choice, with its size', (forms) => {
  const others = ['config.json', 'tokenizer.model', 'training_args.bin', 'mmproj-f16.gguf'];
  const files = [...others, ...Object.values(forms).flat()].map((path) => ({ url: path, path, size: 5 }));
  const choices = weightsIn(files);
  expect(
    Object.fromEntries(choices.map(({ label, files }) => [label, files.map(({ path }) => path)])),
  ).toEqual(forms);
  for (const { size, files } of choices) expect(size).toBe(5 * files.length);
  expect(weightsIn(choices[0].files)).toEqual([]);
});
