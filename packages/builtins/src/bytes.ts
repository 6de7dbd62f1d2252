// Character sets and AES.
import crypto from "node:crypto";
import { HibanaError } from "#base";
import { fail, sparkError } from "#schema";
import { type Call, library, type RowFunction, strict } from "./builtin.ts";

const CHARSETS = ["US-ASCII", "ISO-8859-1", "UTF-8", "UTF-16BE", "UTF-16LE", "UTF-16", "UTF-32"];

function charsetOf(name: string): string {
  if (CHARSETS.includes(name.toUpperCase())) return name.toUpperCase();
  throw new HibanaError(`There is no character set '${name}'. There are ${CHARSETS.join(", ")}.`);
}

/** With no mark of its order, Java's UTF-16 or UTF-32 has its high bytes first. */
const hasTwoOrders = (charset: string): boolean => /^UTF-\d\d$/.test(charset);
const iconv = (): typeof import("iconv-lite") => library("iconv-lite");

/** What each set of one byte lacks. iconv-lite takes their names for windows-1252, as browsers do. */
const BEYOND: Record<string, RegExp> = { "US-ASCII": /\P{ASCII}/u, "ISO-8859-1": /[\u0100-\uffff]/ };

export const encodeText = strict((text: string, name: string) => {
  const charset = charsetOf(name);
  if (BEYOND[charset]?.test(text))
    throw new HibanaError(`'${text.slice(0, 100)}' has a character that ${charset} lacks. Use UTF-8.`);
  if (charset in BEYOND) return Buffer.from(text, "latin1");
  return iconv().encode(
    charset === "UTF-16" && text ? `\ufeff${text}` : text,
    hasTwoOrders(charset) ? `${charset}BE` : charset,
  );
});

export const decodeText = strict((given: Uint8Array, name: string) => {
  const [bytes, charset] = [Buffer.from(given), charsetOf(name)];
  const encoding = hasTwoOrders(charset) ? charset + (bytes[0] === 0xff && bytes[1] === 0xfe ? "LE" : "BE") : charset;
  const text = charset in BEYOND ? bytes.toString("latin1") : iconv().decode(bytes, encoding, { stripBOM: false });
  if (BEYOND[charset]?.test(text) ?? (/\p{Cs}/u.test(text) || !bytes.equals(iconv().encode(text, encoding))))
    throw new HibanaError(
      `The bytes ${bytes.toString("hex", 0, 50)} are not ${charset}. Name the character set that they have.`,
    );
  return hasTwoOrders(charset) ? text.replace(/^\ufeff/, "") : text;
});

export const repairUtf8 = strict((bytes: Uint8Array) => Buffer.from(bytes).toString());

/** For each mode, its padding, and the bytes of its initial vector and of its tag. They go before and after the rest. */
const AES_MODES = new Map([
  ["ECB", { padding: "PKCS", ivBytes: 0, tagBytes: 0 }],
  ["CBC", { padding: "PKCS", ivBytes: 16, tagBytes: 0 }],
  ["GCM", { padding: "NONE", ivBytes: 12, tagBytes: 16 }],
]);

function cipherOf(
  key: Uint8Array,
  mode: string,
  padding: string,
  aad: Uint8Array,
): { name: crypto.CipherGCMTypes; ivBytes: number; tagBytes: number } {
  const known = AES_MODES.get(mode.toUpperCase());
  if (![16, 24, 32].includes(key.length))
    fail("INVALID_PARAMETER_VALUE.AES_KEY_LENGTH", `An AES key has 16, 24 or 32 bytes, not ${key.length}.`);
  if (!known || !["DEFAULT", known.padding].includes(padding.toUpperCase()))
    fail(
      "UNSUPPORTED_FEATURE.AES_MODE",
      `AES has no mode ${mode} with the padding ${padding}. Use GCM with NONE, or CBC or ECB with PKCS.`,
    );
  if (aad.length > 0 && known.tagBytes === 0)
    throw new HibanaError(`Only the mode GCM takes additional data, not ${mode}.`);
  return { ...known, name: `aes-${key.length * 8}-${mode.toLowerCase()}` as crypto.CipherGCMTypes };
}

export const encrypt = strict(
  (input: Uint8Array, key: Uint8Array, mode: string, padding: string, given: Uint8Array, aad: Uint8Array) => {
    const { name, ivBytes, tagBytes } = cipherOf(key, mode, padding, aad);
    const iv = given.length > 0 ? given : crypto.randomBytes(ivBytes);
    if (iv.length !== ivBytes)
      throw new HibanaError(`The initial vector of ${mode} has ${ivBytes} bytes, not ${iv.length}.`);
    const cipher = crypto.createCipheriv(name, key, iv);
    if (tagBytes > 0) cipher.setAAD(aad);
    return Buffer.concat([iv, cipher.update(input), cipher.final(), ...(tagBytes > 0 ? [cipher.getAuthTag()] : [])]);
  },
);

export const decrypt = ({ settings: orNull }: Call<boolean>): RowFunction =>
  strict((input: Uint8Array, key: Uint8Array, mode: string, padding: string, aad: Uint8Array) => {
    try {
      const { name, ivBytes, tagBytes } = cipherOf(key, mode, padding, aad);
      const end = input.length - tagBytes;
      if (end < ivBytes) throw new RangeError("The input is too short.");
      const decipher = crypto.createDecipheriv(name, key, input.subarray(0, ivBytes));
      if (tagBytes > 0) decipher.setAAD(aad).setAuthTag(input.subarray(end));
      return Buffer.concat([decipher.update(input.subarray(ivBytes, end)), decipher.final()]);
    } catch (cause) {
      if (orNull) return null;
      if (cause instanceof HibanaError) throw cause;
      throw sparkError(
        "INVALID_PARAMETER_VALUE.AES_CRYPTO_ERROR",
        "aes_decrypt has the wrong key, mode or additional data, or a damaged input. try_aes_decrypt gives null.",
        { cause },
      );
    }
  });
