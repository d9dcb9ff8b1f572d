//! Headless Chromium, driven over the pipes of its DevTools protocol.

use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use tempfile::TempDir;

/// Chromium reads commands from descriptor 3, and answers on 4. It may resolve no name.
const LAUNCH: &str = r#"exec chromium --headless --no-sandbox --disable-gpu --window-size=1280,900 \
    --disable-background-networking --disable-component-update --host-resolver-rules='MAP * ~NOTFOUND' \
    --remote-debugging-pipe --user-data-dir="$0" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#;

/// A browser with one page.
pub struct Chromium {
    process: Child,
    answers: BufReader<ChildStdout>,
    calls: u64,
    session: Option<Value>,
    events: Vec<Value>,
    _profile: TempDir,
}

impl Chromium {
    pub fn start() -> Chromium {
        let profile = tempfile::tempdir().unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-c", LAUNCH]).arg(profile.path());
        let mut process = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        let mut it = Chromium {
            process,
            answers,
            calls: 0,
            session: None,
            events: Vec::new(),
            _profile: profile,
        };
        let target = it.call("Target.createTarget", json!({"url": "about:blank"}));
        let attach = json!({"targetId": target["targetId"], "flatten": true});
        it.session = Some(it.call("Target.attachToTarget", attach)["sessionId"].take());
        for domain in ["Network", "Runtime", "Log"] {
            it.call(&format!("{domain}.enable"), json!({}));
        }
        it
    }

    /// Loads a report anew, and waits until it is drawn.
    pub fn open(&mut self, file: &Path, fragment: &str) {
        for url in ["about:blank".to_owned(), format!("file://{}{fragment}", file.display())] {
            self.call("Page.navigate", json!({"url": url}));
        }
        self.wait_for("document.body?.dataset.ready");
    }

    /// The value of a JavaScript expression, which may be a promise.
    #[track_caller]
    pub fn value(&mut self, expression: &str) -> Value {
        let request =
            json!({"expression": expression, "awaitPromise": true, "returnByValue": true});
        let mut answer = self.call("Runtime.evaluate", request);
        assert!(answer["exceptionDetails"].is_null(), "{expression}: {answer:#}");
        answer["result"]["value"].take()
    }

    /// Fails unless `condition` comes true.
    #[track_caller]
    pub fn wait_for(&mut self, condition: &str) {
        self.value(&format!(
            "(async () => {{
                for (let tries = 0; !({condition}); tries++) {{
                    if (tries > 1000) throw new Error(document.body.innerText);
                    await new Promise((done) => setTimeout(done, 20));
                }}
            }})()"
        ));
    }

    /// The text of the first element that matches.
    #[track_caller]
    pub fn text(&mut self, selector: &str) -> String {
        let text = self.value(&format!("document.querySelector({}).textContent", json!(selector)));
        text.as_str().unwrap().to_owned()
    }

    /// Waits until the first element that matches has `part` in its text.
    #[track_caller]
    pub fn expect(&mut self, selector: &str, part: &str) {
        let (selector, part) = (json!(selector), json!(part));
        self.wait_for(&format!("document.querySelector({selector})?.textContent.includes({part})"));
    }

    /// With the mouse, so that what is covered or has no size cannot be clicked.
    #[track_caller]
    pub fn click(&mut self, selector: &str) {
        let middle = self.value(&format!(
            "(() => {{
                const element = document.querySelector({});
                element.scrollIntoView({{ block: 'nearest' }});
                const box = element.getBoundingClientRect();
                return [box.x + box.width / 2, box.y + box.height / 2];
            }})()",
            json!(selector)
        ));
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": kind, "x": middle[0], "y": middle[1], "button": "left", "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    /// A character, or the name of a key.
    pub fn press(&mut self, key: &str) {
        let (text, code) = match key {
            "Enter" => ("\r", 13),
            _ if key.len() == 1 => (key, 0),
            _ => ("", 0),
        };
        for kind in ["keyDown", "keyUp"] {
            let event =
                json!({"type": kind, "key": key, "text": text, "windowsVirtualKeyCode": code});
            self.call("Input.dispatchKeyEvent", event);
        }
    }

    pub fn type_text(&mut self, text: &str) {
        self.call("Input.insertText", json!({"text": text}));
    }

    /// What the pages asked for, and all that they or the browser put in the console.
    pub fn requests_and_complaints(&mut self) -> (Vec<String>, Vec<String>) {
        self.value("new Promise((done) => setTimeout(done, 100))");
        let of = |methods: &'static [&str]| {
            self.events.iter().filter(|event| methods.iter().any(|it| event["method"] == *it))
        };
        let url = |event: &Value| event["params"]["request"]["url"].as_str().unwrap().to_owned();
        let complaints =
            of(&["Runtime.consoleAPICalled", "Runtime.exceptionThrown", "Log.entryAdded"]);
        (
            of(&["Network.requestWillBeSent"]).map(url).collect(),
            complaints.map(Value::to_string).collect(),
        )
    }

    #[track_caller]
    fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut call = json!({"id": self.calls, "method": method, "params": params});
        if let Some(session) = &self.session {
            call["sessionId"] = session.clone();
        }
        self.process.stdin.as_ref().unwrap().write_all(format!("{call}\0").as_bytes()).unwrap();
        loop {
            let mut message = Vec::new();
            self.answers.read_until(0, &mut message).unwrap();
            assert_eq!(message.pop(), Some(0), "Chromium ended");
            let mut message: Value = serde_json::from_slice(&message).unwrap();
            if message["id"] == self.calls {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
            self.events.push(message);
        }
    }
}

impl Drop for Chromium {
    /// It ends when its pipe does.
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        std::io::copy(&mut self.answers, &mut std::io::sink()).ok();
        self.process.wait().ok();
    }
}
