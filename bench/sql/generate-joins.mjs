// Writes two tables that are both too large to broadcast. One key of `visits` is even, and the other has 90% on one user.
import { between, finish, numbers, scaled, writeTable } from "./generation.mjs";

const USERS = scaled(4_000_000);

await writeTable("users", numbers(USERS), {
  id: "n",
  country: between(1, 50),
  name: `'user-' || ${between(1, 10 ** 9)}`,
  score: between(0, 1000),
});
await writeTable("visits", numbers(scaled(12_000_000)), {
  even_user: `${between(1, USERS)}::BIGINT`,
  skewed_user: `if(${between(1, 10)} > 1, 7, ${between(1, USERS)})::BIGINT`,
  page: `'/items/' || ${between(1, 5000)}`,
  seconds: between(1, 600),
});
finish();
