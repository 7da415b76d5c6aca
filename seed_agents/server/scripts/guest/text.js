// TextEncoder and TextDecoder for UTF-8, which QuickJS lacks. The URI functions do the coding natively.

globalThis.TextEncoder = class TextEncoder {
  encoding = "utf-8";

  encode(text = "") {
    const binary = unescape(encodeURIComponent(String(text).toWellFormed()));
    return Uint8Array.fromBase64(btoa(binary));
  }
};

globalThis.TextDecoder = class TextDecoder {
  // Each match is a whole character, the start of one that is cut short, or a stray byte.
  static #SEQUENCE =
    /[\xc2-\xdf][\x80-\xbf]?|(?:\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|[\xe1-\xec\xee\xef][\x80-\xbf])[\x80-\xbf]?|(?:\xf0[\x90-\xbf]|\xf4[\x80-\x8f]|[\xf1-\xf3][\x80-\xbf])[\x80-\xbf]{0,2}|[\x80-\xff]/g;

  encoding = "utf-8";

  constructor(label = "utf-8", { fatal = false, ignoreBOM = false } = {}) {
    if (!/^\s*utf-?8\s*$/i.test(label)) throw new RangeError("TextDecoder reads only UTF-8.");
    Object.assign(this, { fatal, ignoreBOM });
  }

  decode(data = new Uint8Array()) {
    const bytes = ArrayBuffer.isView(data)
      ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
      : new Uint8Array(data);
    const read = (binary, otherwise) => {
      try {
        return decodeURIComponent(escape(binary));
      } catch (error) {
        if (!(error instanceof URIError)) throw error;
        if (this.fatal) throw new TypeError("The data is not valid UTF-8.");
        return otherwise(binary);
      }
    };
    const text = read(atob(bytes.toBase64()), (binary) =>
      binary.replace(TextDecoder.#SEQUENCE, (sequence) => read(sequence, () => "\ufffd")),
    );
    return this.ignoreBOM ? text : text.replace(/^\ufeff/, "");
  }
};
