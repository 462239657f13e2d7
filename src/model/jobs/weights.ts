import { groupBy } from '../../lib/group-by';
import type { ListedFile } from './listing';

/** One form of a model's weights: a format, in one precision. */
export interface Weights {
  label: string;
  files: ListedFile[];
  size: number;
}

/** By a file's path, less an index's ending. The first that fits names the format. */
const FORMATS: [RegExp, string][] = [
  [/\.gguf([.-](part|split)[\w-]+)?$/, 'GGUF'],
  [/\.onnx([._]data\w*)?$/, 'ONNX'],
  [/openvino[^/]*\.(bin|xml)$/, 'OpenVINO'],
  [/\.(mlpackage|mlmodelc)\/|\.mlmodel$/, 'Core ML'],
  [/ggml[^/]*\.bin$/, 'GGML'],
  [/consolidated[^/]*\.safetensors$/, 'Safetensors, consolidated'],
  [/\.safetensors$/, 'Safetensors'],
  [/consolidated[^/]*\.pth?$/, 'PyTorch, consolidated'],
  [/(model|weights)[^/]*\.(bin|pth?)$|\.ckpt$/, 'PyTorch'],
  [/model[^/]*\.h5$|\.keras$/, 'TensorFlow'],
  [/\.tflite$/, 'TensorFlow Lite'],
  [/model[^/]*\.msgpack$/, 'Flax'],
  [/model\.ot$/, 'Rust'],
];

const PRECISION =
  /(?<![a-z\d])((?:ud-)?[it]?q\d(?:f16|(?:_(?:[ksml\d]|x+[sl]|nl)(?![a-z]))*)|(?:b?f|(?:mx)?fp|q?u?int)\d\d?|(?:bnb|nf)4|\d-?bit|quantized|o[1-4])(?![a-z\d])/g;

/** The forms in which the files hold weights, largest first. None where there is nothing to choose between. */
export function weightsIn(files: readonly ListedFile[]): Weights[] {
  const choices = [...groupBy(files, ({ path }) => labelOf(path))].flatMap(([label, files]) =>
    label ? { label, files, size: files.reduce((sum, { size = 0 }) => sum + size, 0) } : [],
  );
  return choices.length > 1 ? choices.sort((a, b) => b.size - a.size) : [];
}

function labelOf(path: string): string | undefined {
  const lower = path.toLowerCase();
  // Every quantisation of a vision model needs its projector.
  if (lower.includes('mmproj')) return undefined;
  const format = FORMATS.find(([pattern]) => pattern.test(lower.replace(/\.index(\.\w+)?\.json$/, '')))?.[1];
  const precision = lower.match(PRECISION)?.at(-1);
  return format && (precision ? `${format} ${precision.toUpperCase()}` : format);
}
