// Debian has no type definitions for Node.js.
declare const Buffer: any;
declare const process: any;
declare function require(name: string): any;
