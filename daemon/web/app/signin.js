// The sign-in form. It imports nothing, since the other modules are not served before sign-in.

const form = document.forms[0];
const [user, password] = form.querySelectorAll("input");
const [button] = form.querySelectorAll("button");
const [problem] = form.querySelectorAll(".problem");

/** Resolves to the reason for a refusal, or to nothing. @returns {Promise<string | undefined>} */
async function signIn() {
  const body = new URLSearchParams({ user: user.value.trim(), password: password.value });
  const reply = await fetch("signin", { method: "POST", body, headers: { "X-Requested-With": "fetch" } });
  return reply.ok ? undefined : (await reply.json()).error;
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  button.disabled = true;
  const refusal = await signIn().catch(() => "cannot reach the server; check the connection");
  button.disabled = false;
  if (refusal === undefined) {
    const page = new URLSearchParams(location.search).get("next") === "perf" ? "perf" : "./";
    location.replace(page + location.hash);
  } else {
    problem.textContent = refusal;
    password.select();
  }
});

// Sent before this script has come, the form would sign in and then go nowhere.
button.disabled = false;
