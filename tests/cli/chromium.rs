//! Headless Chromium, driven over the pipes of its DevTools protocol.

use serde_json::{Value, json};
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use tempfile::TempDir;

/// Chromium reads commands from descriptor 3, and answers on 4. It may resolve no name.
const LAUNCH: &str = r#"exec chromium --headless --no-sandbox --disable-gpu --window-size=1280,900 \
    --disable-background-networking --disable-component-update --host-resolver-rules='MAP * ~NOTFOUND' \
    --remote-debugging-pipe --user-data-dir="$0" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#;

/// The protocol's bits for the keys that are held.
pub const CONTROL: u8 = 2;
pub const SHIFT: u8 = 8;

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
        // The clipboard needs a page that has the focus.
        it.call("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
        it
    }

    pub fn resize(&mut self, width: u32, height: u32) {
        let size =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", size);
    }

    /// Loads a report anew, and waits until it is drawn.
    pub fn open(&mut self, file: &Path, fragment: &str) {
        self.load(file, fragment);
        self.wait_for("document.body?.dataset.ready");
    }

    pub fn load(&mut self, file: &Path, fragment: &str) {
        for url in ["about:blank".to_owned(), format!("file://{}{fragment}", file.display())] {
            self.call("Page.navigate", json!({"url": url}));
        }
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

    /// Waits until all of the first element that matches can be seen, with nothing over it.
    #[track_caller]
    pub fn expect_in_sight(&mut self, selector: &str) {
        self.wait_for(&format!(
            "(() => {{
                const element = document.querySelector({});
                const boxes = [...(element?.getClientRects() ?? [])];
                return boxes.length > 0 && boxes.every((box) => [box.left + 2, box.right - 3].every((x) => {{
                    return element.contains(document.elementFromPoint(x, box.y + box.height / 2));
                }}));
            }})()",
            json!(selector)
        ));
    }

    /// Waits until the element that has the keyboard matches.
    #[track_caller]
    pub fn expect_focus(&mut self, selector: &str) {
        self.wait_for(&format!("document.activeElement.matches({})", json!(selector)));
    }

    /// With the mouse, so that what is covered or has no size cannot be clicked.
    #[track_caller]
    pub fn click(&mut self, selector: &str) {
        self.click_with(selector, 0);
    }

    #[track_caller]
    pub fn click_with(&mut self, selector: &str, modifiers: u8) {
        let middle = self.middle_of(selector);
        for kind in ["mousePressed", "mouseReleased"] {
            self.mouse(kind, middle, modifiers);
        }
    }

    /// Scrolls to the first element that matches, and says where it then is.
    #[track_caller]
    pub fn middle_of(&mut self, selector: &str) -> [f64; 2] {
        let middle = self.value(&format!(
            "(() => {{
                const element = document.querySelector({});
                element.scrollIntoView({{ block: 'nearest' }});
                const box = element.getClientRects()[0];
                return [box.x + box.width / 2, box.y + box.height / 2];
            }})()",
            json!(selector)
        ));
        serde_json::from_value(middle).unwrap()
    }

    /// An event of the left button: `mousePressed`, `mouseMoved` or `mouseReleased`.
    pub fn mouse(&mut self, kind: &str, [x, y]: [f64; 2], modifiers: u8) {
        let event = json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1, "modifiers": modifiers});
        self.call("Input.dispatchMouseEvent", event);
    }

    /// A character, or the name of a key.
    pub fn press(&mut self, key: &str) {
        self.press_with(key, 0);
    }

    pub fn press_with(&mut self, key: &str, modifiers: u8) {
        let (text, code) = match key {
            "Enter" => ("\r", 13),
            _ if modifiers == CONTROL => ("", key.as_bytes()[0].to_ascii_uppercase()),
            _ if key.len() == 1 => (key, 0),
            _ => ("", 0),
        };
        for kind in ["keyDown", "keyUp"] {
            let event = json!({"type": kind, "key": key, "text": text, "windowsVirtualKeyCode": code, "modifiers": modifiers});
            self.call("Input.dispatchKeyEvent", event);
        }
    }

    pub fn clipboard(&mut self) -> String {
        self.call("Browser.grantPermissions", json!({"permissions": ["clipboardReadWrite"]}));
        self.value("navigator.clipboard.readText()").as_str().unwrap().to_owned()
    }

    /// Clicks what starts a download, and returns the file's name and bytes.
    pub fn download(&mut self, selector: &str) -> (String, Vec<u8>) {
        let folder = tempfile::tempdir().unwrap();
        let wish =
            json!({"behavior": "allow", "downloadPath": folder.path(), "eventsEnabled": true});
        self.call("Browser.setDownloadBehavior", wish);
        self.click(selector);
        for _ in 0..1000 {
            if self.events.iter().any(|event| event["params"]["state"] == "completed") {
                let file = folder.path().read_dir().unwrap().next().unwrap().unwrap();
                return (file.file_name().into_string().unwrap(), fs::read(file.path()).unwrap());
            }
            self.value("new Promise((done) => setTimeout(done, 20))");
        }
        panic!("nothing was downloaded");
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
