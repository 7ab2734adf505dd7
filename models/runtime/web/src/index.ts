// aem's runtime, over the C functions that its WebAssembly exports.

import type { Op, Request, Response } from "./protocol.js";

export type * from "./protocol.js";

/** A file that cannot be opened, or a request that cannot be done. */
export class Refusal extends Error {
  override name = "Refusal";
}

/** Pointers are numbers. */
interface Exports {
  memory: WebAssembly.Memory;
  aem_allocate(length: number): number;
  aem_deallocate(bytes: number, length: number): void;
  aem_open(file: number, length: number, manager: number): number;
  aem_error(story: number): number;
  aem_request(story: number, request: number): number;
}

const BUG = "this is a bug in aem or a lack of memory, and the story must be opened again";

const cString = (text: string): Uint8Array => new TextEncoder().encode(`${text}\0`);

/** Each has an instance of its own, which is freed with it. */
export class Story {
  private handle = 0;
  private isBroken = false;

  private constructor(private readonly exports: Exports) {}

  /** `file` is what `aem export` wrote. With no `manager`, it is the one that the file was exported with. */
  static async open(module: WebAssembly.Module, file: ArrayBuffer | Uint8Array, manager?: string): Promise<Story> {
    const exports = (await WebAssembly.instantiate(module)).exports as unknown as Exports;
    const story = new Story(exports);
    const bytes = new Uint8Array(file);
    const open = (name: number): number => story.lend(bytes, (at) => exports.aem_open(at, bytes.length, name));
    story.handle = manager === undefined ? open(0) : story.lend(cString(manager), open);
    const error = exports.aem_error(story.handle);
    if (error !== 0) {
      throw new Refusal(story.textAt(error));
    }
    return story;
  }

  /** Throws a `Refusal` where the answer is an error. */
  request<O extends Op>(request: Request<O>): Response<O> {
    const response = JSON.parse(this.requestJson(JSON.stringify(request))) as Response<O> | { error: string };
    if ("error" in response) {
      throw new Refusal(response.error);
    }
    return response;
  }

  /** As over `aem play --stdio`. */
  requestJson(request: string): string {
    return this.textAt(this.lend(cString(request), (at) => this.exports.aem_request(this.handle, at)));
  }

  /** WebAssembly cannot unwind, so a panic is a trap, after which the instance is not used again. */
  private lend(bytes: Uint8Array, use: (at: number) => number): number {
    if (this.isBroken) {
      throw new Refusal(BUG);
    }
    try {
      const at = this.exports.aem_allocate(bytes.length);
      new Uint8Array(this.exports.memory.buffer, at >>> 0).set(bytes);
      const result = use(at);
      this.exports.aem_deallocate(at, bytes.length);
      return result;
    } catch (cause) {
      this.isBroken = true;
      throw new Refusal(BUG, { cause });
    }
  }

  private textAt(at: number): string {
    // A pointer comes back signed.
    const rest = new Uint8Array(this.exports.memory.buffer, at >>> 0);
    return new TextDecoder().decode(rest.subarray(0, rest.indexOf(0)));
  }
}
