//! What a call or an object does to the line being printed.

use super::print::{Callee, Print, Subject};

/// Types that print as one line. Their printers are so large that following them gives only noise.
const ONE_LINE_TYPES: [&str; 14] = [
    "Instruction",
    "Value",
    "PHINode",
    "CallBase",
    "Argument",
    "Type",
    "Use",
    "User",
    "SDNode",
    "SDValue",
    "MachineOperand",
    "MCOperand",
    "MCExpr",
    "GlobalVariable",
];
/// Its `operator<<` ends the line.
const MACHINE_INSTRUCTION: &str = "MachineInstr";

pub enum Effect {
    Nothing,
    Prints { helpers: Vec<String>, may_end_line: bool, dumps: bool },
}

/// The effect of a leaf whose printer is not followed, given the type of its subject.
pub fn effect_of_unfollowed(leaf: &Print, declared: Option<&str>) -> Effect {
    let prints = |may_end_line, dumps| Effect::Prints { helpers: Vec::new(), may_end_line, dumps };
    match leaf {
        Print::Call(callee) if prints_one_line(leaf, declared) => {
            prints(callee.name == "dump" || declared == Some(MACHINE_INSTRUCTION), false)
        }
        Print::Call(Callee { surely_prints: false, .. }) => Effect::Nothing,
        Print::Object { .. } if prints_one_line(leaf, declared) => {
            prints(declared == Some(MACHINE_INSTRUCTION), false)
        }
        Print::Object { subject, .. } if is_operation(subject, declared) => prints(true, true),
        Print::Object { is_pointee, .. } => prints(*is_pointee, *is_pointee),
        _ => prints(true, true),
    }
}

/// Whether the subject is an MLIR operation, which prints its regions too. MLIR's variables begin in
/// lower case, and so differ from LLVM's operands.
fn is_operation(subject: &Subject, declared: Option<&str>) -> bool {
    let name = match subject {
        Subject::Named(name) if name.starts_with(char::is_lowercase) => Some(name.as_str()),
        _ => None,
    };
    let is_op = |name: &str| name == "op" || name.ends_with("Op") || name.ends_with("OpInterface");
    declared.into_iter().chain(name).any(is_op)
}

pub fn prints_one_line(leaf: &Print, declared: Option<&str>) -> bool {
    let is_plain_printing = match leaf {
        Print::Call(callee) => ["dump", "print", "printAsOperand"].contains(&callee.name.as_str()),
        _ => true,
    };
    is_plain_printing
        && declared.is_some_and(|name| {
            ONE_LINE_TYPES.contains(&name)
                || name == MACHINE_INSTRUCTION
                || name.ends_with("Inst")
                || name.starts_with("SCEV")
                || name.starts_with("Constant")
        })
}
