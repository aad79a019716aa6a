"""A small staff handbook, and model-labelled questions that avoid its words."""

from tests.web import hub, page

PAGES = {
    "leave": (
        "Annual leave",
        "Employees receive 28 days of paid leave each year. Ask your manager before booking time off.",
    ),
    "sickness": (
        "Sickness absence",
        "If you are unwell, tell your manager by nine. A medical certificate is needed after seven days.",
    ),
    "conduct": (
        "Harassment and grievances",
        "Intimidating or abusive treatment by a supervisor or colleague can be reported to Personnel in confidence.",
    ),
    "expenses": (
        "Expenses",
        "Business costs such as train fares and hotels are reimbursed. Submit receipts on form EX-210.",
    ),
    "payroll": ("Payroll", "Salaries are transferred to your bank account on the last working day of each month."),
    "pension": (
        "Pension scheme",
        "The company contributes six percent of salary to a fund that provides income in old age.",
    ),
    "network": (
        "Wireless network",
        "Connect laptops and phones to the Staff access point for internet in the building.",
    ),
    "passwords": (
        "Password reset",
        "If your account is locked, the help desk issues temporary credentials for signing in.",
    ),
    "printing": (
        "Printers",
        "Multifunction devices on each floor print, scan and photocopy. Toner is kept in the post room.",
    ),
    "parking": ("Parking", "Vehicles need a permit for the underground garage. Spaces are allocated by lottery."),
    "cycling": ("Bicycle storage", "Racks and showers for cyclists are behind the loading bay."),
    "canteen": ("Canteen", "Hot meals, sandwiches and salads are served between noon and two on the ground floor."),
    "parents": (
        "Maternity and paternity",
        "Expectant mothers and fathers may take up to a year away after a birth or adoption.",
    ),
    "remote": (
        "Remote working",
        "Staff may telecommute three days a week, away from the office, with their team's agreement.",
    ),
    "leaving": ("Resignation", "To end your employment, give one month's notice in writing and return all equipment."),
    "fire": (
        "Evacuation",
        "When the alarm sounds for smoke or flames, leave by the stairs and assemble in the square.",
    ),
    "training": ("Training budget", "Each employee may spend 900 euros a year on courses, books and conferences."),
    "visitors": ("Visitors", "Reception issues a badge to anyone from outside, who must be escorted in the building."),
    "phishing": ("Phishing", "Forward fraudulent messages to the security team, and do not open their attachments."),
    "wiki": (
        "Team wiki",
        "The wiki holds meeting notes. Report any loss of a page to its owner, with error_code 1044.",
    ),
}
QUESTIONS = {
    "vacation": "leave",
    "how much holiday do I get": "leave",
    "I have the flu and cannot come in": "sickness",
    "my boss is bullying me": "conduct",
    "get money back for a taxi": "expenses",
    "when do we get our wages": "payroll",
    "saving for retirement": "pension",
    "wifi": "network",
    "forgot my login": "passwords",
    "out of ink": "printing",
    "where can I leave my car": "parking",
    "somewhere to lock my bike": "cycling",
    "where to eat lunch": "canteen",
    "having a baby": "parents",
    "can I do my job from home": "remote",
    "how do I quit": "leaving",
    "what to do if there is a fire": "fire",
    "will the firm pay for a class": "training",
    "bringing a guest": "visitors",
    "suspicious email": "phishing",
}


def routes():
    return hub({f"/{name}": page(title, text, lang="en") for name, (title, text) in PAGES.items()})


def rows(**fields):
    return [
        {"url": f"https://staff.test/{name}", "title": title, "text": text, **fields}
        for name, (title, text) in PAGES.items()
    ]
