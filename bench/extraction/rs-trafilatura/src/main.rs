//! Reads a JSON list of pages on standard input, and prints rs-trafilatura's Markdown for each, with the CPU time.

use rs_trafilatura::{extract_with_options, Options};
use serde_json::{json, Value};

fn read(page: &Value) -> Option<String> {
    let url = page["url"].as_str().map(String::from);
    let options = Options { url, output_markdown: true, ..Options::default() };
    let result = extract_with_options(page["html"].as_str()?, &options).ok()?;
    Some(result.content_markdown.unwrap_or(result.content_text))
}

fn main() {
    let pages: Vec<Value> = serde_json::from_reader(std::io::stdin().lock()).expect("a JSON list of pages");
    let start = cpu_time::ProcessTime::now();
    let outputs: Vec<String> =
        pages.iter().map(|page| std::panic::catch_unwind(|| read(page)).ok().flatten().unwrap_or_default()).collect();
    println!("{}", json!({ "outputs": outputs, "milliseconds": start.elapsed().as_secs_f64() * 1000.0 }));
}
