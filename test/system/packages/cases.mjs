// Popular packages, each set up as its README shows. A case does the set-up on the driver, and gives a function whose
// answer depends on it. Where a refusal is expected, `cure` does what the message advises.
import path from "node:path";
import Ajv from "ajv";
import addFormats from "ajv-formats";
import axios from "axios";
import bcrypt from "bcryptjs";
import Big from "big.js";
import BigNumber from "bignumber.js";
import * as cheerio from "cheerio";
import { IsEmail, validateSync } from "class-validator";
import CryptoJS from "crypto-js";
import { parse as parseCsv } from "csv-parse/sync";
import currency from "currency.js";
import { format, setDefaultOptions, startOfWeek } from "date-fns";
import { de } from "date-fns/locale/de";
import dayjs from "dayjs";
import "dayjs/locale/de.js";
import customParseFormat from "dayjs/plugin/customParseFormat.js";
import timezone from "dayjs/plugin/timezone.js";
import utc from "dayjs/plugin/utc.js";
import createDebug from "debug";
import Decimal from "decimal.js";
import { XMLParser } from "fast-xml-parser";
import fse from "fs-extra";
import got from "got";
import Handlebars from "handlebars";
import { enableMapSet, produce, setAutoFreeze } from "immer";
import Joi from "joi";
import * as yaml from "js-yaml";
import jwt from "jsonwebtoken";
import _ from "lodash";
import { DateTime, Settings } from "luxon";
import { marked } from "marked";
import moment from "moment";
import momentTimezone from "moment-timezone";
import ms from "ms";
import numeral from "numeral";
import Papa from "papaparse";
import pino from "pino";
import { PNG } from "pngjs";
import qs from "qs";
import * as R from "ramda";
import semver from "semver";
import sharp from "sharp";
import slugify from "slugify";
import * as uuid from "uuid";
import validator from "validator";
import winston from "winston";
import * as yup from "yup";
import * as z from "zod";

export const CASES = {
  dayjs() {
    dayjs.extend(customParseFormat);
    dayjs.extend(utc);
    dayjs.extend(timezone);
    dayjs.tz.setDefault("Asia/Tokyo");
    dayjs.locale("de");
    return () => [dayjs("03/05/2027", "DD/MM/YYYY").format("D MMMM"), dayjs.utc(0).format(), dayjs(0).tz().hour()];
  },
  moment() {
    moment.locale("fr");
    moment.updateLocale("fr", { week: { dow: 3 } });
    moment.relativeTimeThreshold("m", 60);
    return () => [moment("2027-05-03").startOf("week").format("LL"), moment.duration(50, "minutes").humanize()];
  },
  "moment-timezone"() {
    momentTimezone.tz.setDefault("Asia/Tokyo");
    return () => [momentTimezone(0).format(), momentTimezone.tz(0, "America/Toronto").format("HH z")];
  },
  luxon() {
    Settings.defaultZone = "Asia/Tokyo";
    Settings.defaultLocale = "fr";
    return () => DateTime.fromMillis(0).toFormat("d MMMM HH:mm");
  },
  "date-fns"() {
    setDefaultOptions({ locale: de });
    return () => format(startOfWeek(new Date(2027, 4, 5)), "EEEE d MMMM");
  },
  ms: () => () => [ms("2 days"), ms(60000, { long: true })],
  "decimal.js"() {
    Decimal.set({ precision: 5, rounding: Decimal.ROUND_DOWN });
    return () => new Decimal(2).div(3).toString();
  },
  "big.js"() {
    Big.DP = 2;
    Big.RM = Big.roundDown;
    return () => new Big(2).div(3).toString();
  },
  "bignumber.js"() {
    BigNumber.config({ DECIMAL_PLACES: 3, FORMAT: { decimalSeparator: ",", groupSeparator: ".", groupSize: 3 } });
    return () => new BigNumber(20000).div(3).toFormat();
  },
  numeral() {
    numeral.register("locale", "fr", {
      delimiters: { thousands: " ", decimal: "," },
      abbreviations: { thousand: "k", million: "m", billion: "b", trillion: "t" },
      ordinal: number => (number === 1 ? "er" : "ème"),
      currency: { symbol: "€" },
    });
    numeral.locale("fr");
    return () => [numeral(1234.5).format("0,0.00 $"), numeral(1).format("0o")];
  },
  "currency.js"() {
    const euro = value => currency(value, { symbol: "€", separator: ".", decimal: "," });
    return () => euro(1234.5).add(0.1).format();
  },
  lodash() {
    _.mixin({ vowels: text => _.filter(text, letter => /[aeiou]/.test(letter)) });
    _.templateSettings.interpolate = /{{([\s\S]+?)}}/g;
    return () => [_("hibana").vowels().value(), _.template("hello {{ name }}")({ name: "you" })];
  },
  ramda() {
    const total = R.pipe(R.map(R.prop("n")), R.filter(R.gt(R.__, 1)), R.sum);
    return () => total([{ n: 1 }, { n: 2 }, { n: 3 }]);
  },
  immer() {
    enableMapSet();
    setAutoFreeze(false);
    return () => {
      const next = produce({ seen: new Map() }, draft => void draft.seen.set("a", 1));
      return [[...next.seen], Object.isFrozen(next)];
    };
  },
  zod() {
    z.config(z.locales.fr());
    const user = z.object({ email: z.email(), age: z.number().min(18) });
    return () =>
      [user, z.object({ name: z.string() })].map(schema => schema.safeParse({ email: "x", age: 3 }).error.message);
  },
  yup() {
    yup.setLocale({ number: { min: ({ min }) => `at least ${min}` } });
    yup.addMethod(yup.string, "append", function (suffix) {
      return this.transform(value => value + suffix);
    });
    const age = yup.number().min(18);
    return async () => [
      await age.validate(3).catch(error => error.errors),
      await yup
        .number()
        .min(5)
        .validate(3)
        .catch(error => error.errors),
      yup.string().append("!").cast("hi"),
    ];
  },
  joi() {
    const schema = Joi.object({ name: Joi.string().alphanum().min(3).required(), email: Joi.string().email() });
    return () => [schema.validate({ name: "ab" }).error.message, schema.validate({ name: "abc", email: "a@b.com" })];
  },
  ajv() {
    const ajv = new Ajv({ allErrors: true });
    addFormats(ajv);
    const validate = ajv.compile({ type: "object", properties: { day: { type: "string", format: "date" } } });
    return () => [validate({ day: "2027-05-03" }), validate({ day: "never" }), validate.errors];
  },
  validator: () => () => [validator.isEmail("a@b.com"), validator.normalizeEmail("A.b@GMail.com")],
  "class-validator"({ sc }) {
    class User {
      email = "none";
    }
    IsEmail()(User.prototype, "email");
    return {
      refused: () => validateSync(new User()).map(error => error.constraints),
      async cure() {
        const { checkMember } = await import("./member.mjs");
        return checkMember(sc);
      },
    };
  },
  papaparse: () => () => Papa.parse("a;b\n1;x", { header: true, dynamicTyping: true }).data,
  "csv-parse": () => () => parseCsv('a,b\n1,"x,y"', { columns: true }),
  "js-yaml": () => () => yaml.dump(yaml.load("a: [1, true]\nb: {c: ~}")),
  "fast-xml-parser"() {
    const parser = new XMLParser({ ignoreAttributes: false });
    return () => parser.parse('<a id="1"><b>2 &amp; 3</b></a>');
  },
  cheerio: () => () => cheerio.load("<ul><li>a</li><li class=x>b</li></ul>")("li.x").text(),
  marked() {
    marked.use({ breaks: true, renderer: { codespan: ({ text }) => `<kbd>${text}</kbd>` } });
    return () => marked.parse("a\n`b`");
  },
  handlebars() {
    Handlebars.registerHelper("loud", text => text.toUpperCase());
    Handlebars.registerPartial("who", "{{loud name}}");
    const greet = Handlebars.compile("hello {{> who}}");
    return () => [greet({ name: "you" }), Handlebars.compile("{{loud name}}")({ name: "me" })];
  },
  qs: () => () => qs.stringify(qs.parse("a[b][]=1&a[b][]=2"), { arrayFormat: "comma" }),
  semver() {
    const range = new semver.Range("^1.2.0");
    return () => [range.test("1.9.0"), semver.inc("1.2.3", "minor")];
  },
  slugify() {
    slugify.extend({ "☢": "radioactive" });
    return () => slugify("très ☢");
  },
  axios({ url }) {
    axios.defaults.baseURL = url;
    axios.defaults.proxy = false;
    axios.defaults.headers.common["X-Tag"] = "default";
    axios.interceptors.response.use(response => response.data);
    const api = axios.create({ headers: { "X-Tag": "instance" } });
    api.interceptors.request.use(config => ({ ...config, params: { page: 2 } }));
    return async () => [await axios.get("/a"), (await api.post("/b", { n: 1 })).data];
  },
  got({ url }) {
    const client = got.extend({ prefixUrl: url, headers: { "x-tag": "got" } });
    return () => client("a").json();
  },
  uuid: () => () => [uuid.v5("hibana", uuid.v5.DNS), uuid.version(uuid.v4()), uuid.version(uuid.v7())],
  "crypto-js": () => () => CryptoJS.HmacSHA256("text", "key").toString(CryptoJS.enc.Base64),
  bcryptjs() {
    const salt = bcrypt.genSaltSync(4);
    return () => bcrypt.hash("secret", salt);
  },
  jsonwebtoken() {
    const token = jwt.sign({ user: 1 }, "key", { noTimestamp: true });
    return () => jwt.verify(token, "key");
  },
  sharp() {
    sharp.cache(false);
    const create = { width: 8, height: 4, channels: 3, background: "red" };
    return async () => [...(await sharp({ create }).resize(2).raw().toBuffer())];
  },
  pngjs: () => () => PNG.sync.read(PNG.sync.write(new PNG({ width: 3, height: 2 }))).width,
  "fs-extra"({ folder }) {
    const file = path.join(folder, "out/data.json");
    fse.removeSync(path.dirname(file));
    fse.outputJsonSync(file, { kept: true });
    return () => fse.readJson(file);
  },
  debug() {
    createDebug.enable("app:*,-app:quiet");
    const log = createDebug("app:job");
    return () => [log.enabled, createDebug("app:task").enabled, createDebug("app:quiet").enabled];
  },
  pino({ sc }) {
    const logger = pino({ level: "warn" });
    return {
      refused: () => logger.isLevelEnabled("info"),
      cure() {
        const resource = sc.resource(() => pino({ level: "warn" }));
        return async () => (await resource.get()).isLevelEnabled("info");
      },
    };
  },
  winston({ sc }) {
    const logger = winston.createLogger({ level: "warn", transports: [new winston.transports.Console()] });
    return {
      refused: () => logger.isLevelEnabled("info"),
      cure() {
        const resource = sc.resource(() =>
          winston.createLogger({ level: "warn", transports: [new winston.transports.Console()] }),
        );
        return async () => (await resource.get()).isLevelEnabled("info");
      },
    };
  },
};
