// Whole-program emit for src/compile/tsc.c. Each request line gets one answer line, in order.

import { Socket } from 'node:net';
import { failureOf } from '../kept/adapter';
import type { Input } from '../protocol';
import { Link } from '../transport/link';
import type { Diagnostic } from './compiler';
import { loadTypeScript } from './installation';
import { type Options, type Project, Workspace } from './workspace';

interface Request {
  root: string;
  tsconfig: string;
  /** The user's, laid over the tsconfig's. */
  options: Options;
  isModule: boolean;
  /** Whether other modules, compiled one at a time, may import a const enum from these. */
  keepsEnums: boolean;
  files: string[];
}

interface Answer {
  /** By file: its JavaScript with an inline source map, or its first syntax error. */
  outputs?: Record<string, { code: string } | Omit<Diagnostic, 'code'> | undefined>;
  /** In place of `outputs`: why there are none. */
  error?: string;
  inputs?: Input[];
}

/** One file of JavaScript for each source, whatever the project does with its own output. */
const FOR_RUNNING: Options = {
  noEmit: false,
  noEmitOnError: false,
  emitDeclarationOnly: false,
  emitBOM: false,
  declaration: false,
  declarationMap: false,
  composite: false,
  incremental: false,
  outFile: null,
  sourceMap: false,
  inlineSourceMap: true,
  inlineSources: false,
  sourceRoot: null,
  mapRoot: null,
};

/** The values of TypeScript's enums, which are the same in every version. */
const MODULE = { commonJs: 1, firstEs: 5, node16: 100, preserve: 200 };
const JSX = { preserve: 1, reactNative: 3 };

function moduleOption({ module = 0 }: Project['options'], isModule: boolean): Options {
  // Under Node's own kinds, the compiler goes by the package's `type` as perch does.
  if (module >= MODULE.node16 && module < MODULE.preserve) return {};
  if (!isModule)
    return module === MODULE.commonJs ? {} : { module: 'commonjs', verbatimModuleSyntax: false };
  return module >= MODULE.firstEs ? {} : { module: 'esnext' };
}

function optionsFor({ options }: Project, { isModule, keepsEnums }: Request): Options {
  const leavesJsx = options.jsx === JSX.preserve || options.jsx === JSX.reactNative;
  return {
    ...FOR_RUNNING,
    ...moduleOption(options, isModule),
    ...(leavesJsx && { jsx: options.jsxFactory ? 'react' : 'react-jsx' }),
    ...(keepsEnums && { preserveConstEnums: true }),
  };
}

class Emitter {
  /** Files that were asked for, though the tsconfig does not take them in. */
  private readonly strays = new Set<string>();

  constructor(private readonly workspace: Workspace) {}

  emit(request: Request): Answer {
    const { workspace, strays } = this;
    workspace.refresh(request.options);
    const project = workspace.project(request.tsconfig);
    const listed = new Set(project.fileNames);
    for (const file of request.files) if (!listed.has(file)) strays.add(file);
    const roots = [...listed, ...[...strays].filter((file) => workspace.files.isFile(file))];
    const { program } = workspace.load(project, roots, optionsFor(project, request));
    const outputs: Answer['outputs'] = {};
    for (const file of request.files) {
      const output = program.emit(file);
      outputs[file] = typeof output === 'string' ? { code: output } : output;
    }
    return { outputs, inputs: workspace.files.inputs };
  }
}

const emitters = new Map<string, Emitter>();

async function answer(request: Request): Promise<Answer> {
  const { root, tsconfig, isModule, keepsEnums } = request;
  const key = JSON.stringify([tsconfig, isModule, keepsEnums]);
  try {
    const emitter =
      emitters.get(key) ?? new Emitter(new Workspace(root, await loadTypeScript(tsconfig)));
    emitters.set(key, emitter);
    return emitter.emit(request);
  } catch (error) {
    emitters.delete(key);
    return { error: failureOf(error).message };
  }
}

export function serveEmit(): void {
  const socket = new Socket({ fd: Number(process.env.PERCH_FD) }).on('close', () => process.exit());
  let turn = Promise.resolve();
  const link: Link<Request, Answer> = new Link(socket, (request) => {
    turn = turn.then(async () => {
      link.send(await answer(request));
    });
  });
}
