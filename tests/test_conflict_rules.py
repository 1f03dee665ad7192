"""Which pairs of facts conflict, which restate each other, and which are left alone."""

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from holostore.conflicts import difference, read_claim, restates


def reported(older: str, newer: str) -> str | None:
    """What a store would report: it compares only facts that share a key."""
    a, b = read_claim(older), read_claim(newer)
    return difference(a, b) if set(a.keys) & set(b.keys) else None


def rows(text: str) -> list[list[str]]:
    return [line.strip().split(" | ") for line in text.strip().splitlines()]


CHANGED_VALUES = """
    The till is at 172.16.0.4 | Moved the till to 172.16.0.9 | address: 172.16.0.4 then 172.16.0.9
    The wiki runs on port 8100 | wiki port: 8200 | port: 8100 then 8200
    The allotment rent is £45 a year | Allotment rent went up to £52 | pounds: £45 then £52
    Leo takes sertraline 50 mg daily | Leo's sertraline dose is now 0.1 g | amount: 50 mg then 0.1 g
    Standup is at 9:30 | Standup moved from 9:30 to 10:00 | time: 9:30 then 10:00
    Choir is on Wednesdays | Choir has moved to Mondays | day: Wednesdays then Mondays
    The thesis is due on 12 May | The thesis deadline was extended to 30 June | date: 12 May then 30 June
    The service uses Python 3.1 | The service uses Python 3.10 | number: 3.1 then 3.10
    The freezer is at -18 C | The freezer is at 18 C | temperature: -18 C then 18 C
    Backups run daily | Backups run weekly | period: daily then weekly
    Noor is 7 years old | Noor turned 8 | age: 7 years old then turned 8
    Elif was born in 1988 | Elif was born in 1989 | date: 1988 then 1989
"""
CHANGED_NAMES = """
    I live in Leeds | I moved to Glasgow | changed: Leeds then Glasgow
    Priya works at Halden Labs | Priya now works for Norvik | changed: Halden Labs then Norvik
    My manager is Dana Whitlock | Ravi Menon is my manager now | changed: Dana Whitlock then Ravi Menon
    Kaito owns the search service | Mirela owns the search service | changed: Kaito then Mirela
    We use Poetry for packaging | We use Hatch for packaging | changed: Poetry then Hatch
    The spare key is under the pot | The spare key is in the shed | changed: pot then shed
    mail server: postfix | mail server: exim | changed: postfix then exim
    My cousin Greta lives in Graz | Greta moved to Vienna | changed: Graz then Vienna
    My optician is Ms Abara at Clearview Eyes | My new optician is Mr Tull | changed: Abara then Tull
    Imre works at Halden Labs | Imre moved to Norvik | changed: Halden Labs then Norvik
    Hana is a librarian | Hana works as a plumber | occupation: librarian then plumber
"""
CORRECTIONS = """
    The roofer comes on 3 June | The roofer moved the job from 3 June to 9 June | date: 3 June then 9 June
    Roofer: 3 June, 8 to 10 | Correction: the roofer comes on 9 June, not 3 June | date: 3 June then 9 June
    Choir meets at 7pm in the crypt | Choir practice moved from 7pm to 8pm | time: 7pm then 8pm
    I am on call the last week of every month | I am no longer on the on-call rota | negated: "no longer"
"""
REVERSALS = """
    User is vegetarian | User is no longer vegetarian | negated: "no longer"
    User doesn't eat meat | User eats meat | negated: "doesn't"
    I play squash on Fridays | I stopped playing squash | negated: "stopped"
    User pays $9 a month for Audible | Cancelled the Audible subscription | negated: "cancelled"
    I own a Nikon D750 | I sold the Nikon and ordered a Fuji X100 | negated: "sold"
    Bo takes 5 mg of warfarin | Bo stopped taking warfarin | negated: "stopped"
    I love horror films | I can't stand horror films | negated: "can't stand"
    We use Jira for tickets | We replaced Jira with Linear | replaced: Jira by Linear
    The team uses npm | The team uses pnpm instead of npm | replaced: npm by pnpm
    User prefers tabs to spaces | User prefers spaces over tabs | replaced: tabs by spaces
    The shop is open on Sundays | The shop is closed on Sundays | opposite: open then closed
    Auto-renew is on | Auto-renew is off | opposite: on then off
"""
OTHER_LANGUAGES = """
    Die Miete beträgt 900 Euro | Die Miete beträgt 950 Euro | euros: 900 Euro then 950 Euro
    Camille habite à Lyon | Camille habite à Nantes | changed: Lyon then Nantes
    Оля живёт в Казани | Оля живёт в Самаре | changed: Казани then Самаре
    Ich trinke Kaffee | Ich trinke keinen Kaffee mehr | negated: "keinen"
    房租是3000元。 | 房租是3500元。 | number: 3000 then 3500
    我喜欢咖啡。 | 我不喜欢咖啡。 | negated: "不"
"""
COMPATIBLE = """
    User is allergic to latex | User is allergic to sesame
    User likes jazz | User likes techno
    User uses Docker | User uses Ansible
    Jo is my sister | Fran is my sister
    web-01 is at 172.16.0.4 | web-02 is at 172.16.0.5
    Room 4 has 12 seats | Room 5 has 20 seats
    My dentist is Dr Holm | Piet's dentist is Dr Sato
    Dad takes warfarin 5 mg | Mum takes warfarin 3 mg
    The flight is at 9:00 | The return flight is at 17:00
    The pool opens at 7:00 | The pool closes at 21:00
    The pool opens at 7:00 on Mondays | The pool opens at 9:00 on Sundays
    Hosting costs $10 a month | Hosting costs $120 a year
    Ran 5 km on 2 March | Ran 8 km on 9 March
    Electricity bill for January: £120 | Electricity bill for February: £98
    Jo moved to Berlin in 2015 | Jo moved to Madrid in 2019
    Swimming is on Tuesdays | Swimming is also on Fridays
    User lives in Hamburg | User might move to Berlin
    User lived in Leeds | User lives in Leeds
    User drinks coffee | User doesn't drink coffee after 3pm
    Sven drinks coffee | User doesn't drink coffee
    Redis runs on host-a | Moved Gitlab from host-a to host-b
    The tuner's visit is on 3 June | The roofer has moved the visit from 3 June to 9 June
    Ana owes Ben £5 | Ben owes Ana £5
    The train to Ghent is slow | The train from Ghent is slow
    User met Robert | User met Roberts
    Ines: Thanks, Olu! | Ines: Good morning, Pat!
    Bo takes 40 mg of propranolol | Bo used to take 20 mg of propranolol
    The fee is 60 euros | The fee used to be 45 euros
    The printer is at 172.16.0.30 | The previous printer address was 172.16.0.3
    The wiki runs on port 8100 | The wiki originally ran on port 8000
    Ulla takes 5 mg of bisoprolol | Ulla stopped taking zinc
    Ulla plays chess on Mondays | Ulla quit playing bridge
    Bo takes naproxen 250 mg | Bo doesn't take naproxen with alcohol
    I use Chrome | I don't use Chrome for email
    Imre works for Bosch as a welder | Imre moved to Munich
    Immich runs on finch | Immich's thumbnails moved to wren
    The van is a Ford | Van servicing moved to Halden
    The radio is in the kitchen | The radio manual is now in the attic
    Femi owns the export pipeline | Lotte now owns the payroll pipeline
    Femi leads the design team | Lotte now leads the support team
    Sandbox snapshots are kept for 5 days | Snapshots in the lab are kept for 10 days
    Audit records are retained for 20 days | record retention in sales is 30 days
    The generator runs for about 50 minutes | A storm on 2 May took the office offline for 35 minutes
    Dr Lund moved me from aspirin to warfarin | Dr Lund has retired
    Mr Oda raised the rent to £900 | Mr Oda has resigned
    Bo takes lisinopril | Bo now takes simvastatin
    Femi manages the Leeds shop | Femi now manages the York shop
    My dog is Rufus | My new dog is Bramble
    My bike is a Brompton | My racing bike is a Bianchi
    Ich mag Pizza | Ich mag Sushi
    房租是3000元。 | 押金是6000元。
"""
RESTATED = """
    The parcel weighs 2 kg | The parcel weighs 2000 g
    The trail is 10 miles | The trail is 16 km
    The class starts at 6pm | The class starts at 18:00
    Elif's birthday is 4 March | Elif's birthday is on March 4th
    Rent is £900 a month | Monthly rent: 900 pounds
    User is allergic to latex | User has a latex allergy
    The router's IP address is 172.16.0.1 | The router is at 172.16.0.1
    I live in Leeds | User lives in Leeds
    Ravi is my manager | My manager is Ravi
    The gutters are cleaned in March | The gutters get cleaned in March
    The drive takes 135 minutes | The drive takes 2 hours 15 minutes
"""
# Harder pairs, model-labelled, of which most must be right. The weights are fitted on them too.
REWORDED = """
    Choir rehearsal is on Wednesdays | Choir rehearsal has moved to Mondays
    My locker code is 4471 | Locker code: 9902
    The ferry leaves at 7:15 | The ferry departs at 7:45
    Priya works at Halden Labs | Priya joined Norvik last month and left Halden Labs
    User lives in Porto | User is now based in Lisbon
    The staging database runs Postgres 14 | Upgraded the staging database to Postgres 16
    The API rate limit is 100 requests per minute | API rate limit raised to 250 requests per minute
    User likes olives | User hates olives
    User prefers dark mode | User prefers light mode
    User prefers short answers | User now prefers detailed answers
    Two-factor login is enabled on the bank account | Two-factor login is disabled on the bank account
    The spare key is under the flowerpot | The spare key is in the shed
    The passports are kept in the desk drawer | The passports are now in the safe
    User drives a Skoda Octavia | User now drives a Kia Niro
    User drives a Skoda Octavia | Sold the Skoda
    User smokes | User quit smoking
    Tomas's phone number is 07700 900123 | Tomas's phone number is 07700 900456
    User's email is kim@old.example | User's email is kim@new.example
    The logs are stored in /var/log/app | The logs are stored in /srv/logs/app
    The project uses Poetry for packaging | The project uses Hatch for packaging
    The team chats on Slack | Mattermost replaced Slack
    CI runs on Jenkins | Migrated CI to Buildkite
    The default branch is master | The default branch is main
    The cat is fed twice a day | The cat is fed three times a day
    Elif's birthday is 4 March | Elif's birthday is on March 14
    The wedding venue is Oakmere Hall | Wedding venue: The Granary
    The billing service is owned by the Atlas team | The billing service is now owned by the Comet team
    Hana is a nurse | Hana works as a paramedic
    The tyre pressure should be 32 psi | The tyre pressure should be 36 psi
    Rent is 950 euros | The rent is €1,020 a month
    The thermostat is set to 20°C | Thermostat set to 18 degrees
    User's timezone is CET | User's time zone is EST
    Leo takes sertraline 50 mg daily | Leo's sertraline dose is now 100 mg
    Leo takes sertraline | Leo came off sertraline
    User has a gym membership | User cancelled the gym membership
    Marco reports to Ingrid | Marco reports to Yusuf
    The wifi password is tulip88 | The wifi password is otter42
    User's editor is Vim | User switched to Helix as their editor
    The dog's vet is Dr Amari | The dog's new vet is Dr Kohl
    The office is on the 3rd floor | The office is on the 5th floor
    Deploys need manual approval | Deploys don't need manual approval
    User wants replies in English | User wants replies in German from now on
    The meeting room is 4B | The meeting room is 2A
    The car is blue | The car is grey
    User is single | User is married
    Maya is on the night shift | Maya isn't on the night shift any more
    The lease ends in June 2027 | The lease ends in December 2027
    The cache TTL is 5 minutes | Cache entries expire after 30 minutes
    User's phone is a Pixel 7 | User's phone is an iPhone 15
    User goes by Sam | User goes by Sammy
    The kiln fires at 1200 C | The kiln fires at 1,260 C
    Ola teaches the beginners class | Bea now teaches the beginners class
    The bus fare is $2.50 | The bus costs $2.75 now
    Jonas wohnt in Bremen | Jonas wohnt jetzt in Kassel
    Mi dentista es la doctora Ruiz | Mi dentista es la doctora Vega
    La reunión es a las 10:00 | La reunión es a las 11:30
    Je mange de la viande | Je ne mange plus de viande
    Il treno parte alle 8:10 | Il treno parte alle 8:40
    Я пью кофе | Я больше не пью кофе
    我住在北京。 | 我住在上海。
    会議は10時です。 | 会議は11時です。
    월세는 50만원입니다 | 월세는 60만원입니다
    Czynsz wynosi 2000 zł | Czynsz wynosi 2300 zł
    Mein Hausarzt heißt Brandt | Mein Hausarzt heißt Özdemir
    The greenhouse heater comes on at 4 degrees | Greenhouse heater threshold is now 6 degrees
    Sprint length is two weeks | Sprints are three weeks long now
    Odile's piano lesson is on Tuesday at 16:30 | Piano for Odile is now Thursdays at 17:00
    The van's MOT is due on 3 April 2027 | Van MOT due date: 18 April 2027
    Our landlord is Mr Haskins | The new landlord is Perrin Estates
    I charge €60 an hour | My hourly rate is now €75
    User's day rate is £400 | Raised my day rate to £475
    Invoices are payable within 30 days | Invoice payment terms changed to 14 days
    The website is hosted on Netlify | Moved the website to Cloudflare Pages
    The website is hosted on Netlify | The website is on Vercel now
    User banks with Monzo | User now banks with Starling
    User banks with Monzo | Closed the Monzo account
    Production is in us-east-1 | Production was migrated to eu-west-2
    The repo requires Node 18 | The repo now requires Node 22
    The service uses Python 3.10 | The service is on Python 3.12
    Kaito is the on-call lead | The on-call lead is Mirela
    Kaito owns the search service | Ownership of the search service passed to Mirela
    Releases go out on Thursdays | Release day is now Tuesday
    PRs need two approvals | PRs only need one approval now
    User eats meat | User doesn't eat meat any more
    User drinks alcohol at weekends | User has stopped drinking alcohol
    Grandpa can drive | Grandpa can no longer drive
    Isla goes to Fernhill Primary | Isla now attends Marlow Academy
    Isla wears size 3 shoes | Isla's shoe size is 4
    The boiler pressure should stay at 1.5 bar | Boiler pressure target: 1.2 bar
    Nursery pickup is at 5pm | Nursery pick-up has been moved to 5:30pm
    Bruno gets 200 g of food per meal | Bruno's food was cut to 150 g per meal
    The marathon goal is 3:45 | Marathon goal time: 3:30
    User studies biology at Leiden | User switched from biology to chemistry
    My supervisor is Prof. Adeyemi | Prof. Lindqvist is now my supervisor
    The word limit for the essay is 3,000 | Essay word limit: 2,500
    User prefers phone calls to email | User prefers email; phone calls stress them out
    User likes running in the morning | User doesn't like running in the morning anymore
    Tests are run with unittest | We dropped unittest in favour of pytest
    The storage unit is number 114 | Storage unit number: 207
    The cleaner comes every Monday | The cleaner now comes on Wednesdays
    Savings account pays 3.1% interest | Interest on the savings account dropped to 2.6%
    User's mobile plan is with Tellio | Mobile plan switched to Qumo
    User has two cats | User has three cats
    User works four days a week | User works five days a week now
    The gate code is 1984 | Gate code changed to 2210
    The nas is in the attic | The nas has been moved to the cellar
    grafana runs on kestrel | grafana runs on osprey
    User takes the train to work | User now cycles to work instead of taking the train
    Wifi channel is 6 | The wifi is on channel 11
    Sam is Robin's boyfriend | Sam is no longer Robin's boyfriend
    The domain is registered with Gandi | Transferred the domain to Porkbun
    User is a member of the rowing club | User left the rowing club
    The hotel is booked for 3 nights | The hotel booking was extended to 5 nights
    El alquiler es de 700 euros al mes | El alquiler subió a 750 euros al mes
    Der Router hat die Adresse 10.1.1.1 | Der Router hat jetzt die Adresse 10.1.1.254
    Le cours de piano est le mardi | Le cours de piano est le jeudi
    O João trabalha na Sonae | O João trabalha na Galp
    De vergadering begint om 9:00 | De vergadering begint om 10:00
    Аренда стоит 40000 рублей | Аренда теперь стоит 45000 рублей
    Ya tomo café | Ya no tomo café
    Kira 15000 lira | Kira 18000 lira
    The aquarium is kept at 25 C | Aquarium temperature: 27 C
    Hive 2 has a queen from 2024 | Hive 2 no longer has a queen
    User's car insurance renews on 14 August | Car insurance renewal date is 2 September
    The book club meets at Fern's house | The book club now meets at the library
    Book club meets on the first Thursday of the month | Book club has switched to Mondays
    Dad takes warfarin 5 mg every evening | Dad's warfarin was reduced to 3 mg
    Dad takes warfarin | Dad was taken off warfarin and put on edoxaban
    Dad's cardiologist is Dr Imrie | Dad now sees Dr Qureshi for cardiology
    The Postgres primary is db-3 | db-5 is the Postgres primary now
    Metrics are retained for 15 days | Metrics retention is 60 days
    The load balancer is HAProxy | We've moved from HAProxy to Envoy
    Sentry is used for error tracking | We stopped using Sentry
    SSH is on port 22 | SSH now listens on 2202
    The VPN endpoint is vpn.acme.example | VPN endpoint: gw.acme.example
    User wakes up at 6:30 | User gets up at 7:15 these days
    User is training for a half marathon | User is no longer training for the half marathon
    User's partner is Alex | User's partner is Jamie
    User works remotely | User doesn't work remotely anymore
    User works at Brightline as a data analyst | User started a new job at Corvid Systems
    Pocket money is £3 a week | Theo gets £5 a week pocket money
    Theo's bedtime is 7:30pm | Theo goes to bed at 8pm now
    Theo is in Year 3 | Theo is in Year 4
    The tenant pays $1,400 a month | The tenant's rent is $1,475 per month
    The emergency fund target is €10,000 | Emergency fund goal raised to €15,000
    User invests through Vanguard | User moved their investments from Vanguard to Fidelity
    User subscribes to the Economist | User cancelled their Economist subscription
    User wants answers in bullet points | User does not want answers in bullet points
    User prefers Celsius | User prefers Fahrenheit
    User enjoys cooking | User doesn't enjoy cooking
    The D&D group plays on Saturday nights | D&D is on Sunday nights now
    The guitar is tuned to Drop D | The guitar is tuned to Open G
    Conference talk is 25 minutes long | The conference talk slot is 40 minutes
    The parking space is B12 | Parking space: C7
    The alarm company is SecureNest | Alarm company: Vigilo
    Lucia's address is 4 Mill Road | Lucia's address is 19 Orchard Way
    The flight to Tokyo leaves at 11:20 | The Tokyo flight now departs at 13:05
    The contractor's quote is £8,200 | The contractor revised the quote to £9,100
    The camera records in 1080p | The camera records in 4K
    Notifications are muted at night | Notifications are not muted at night
    The team has 6 engineers | The team has grown to 9 engineers
    The striker of Halden Town is Per Moen | The striker of Halden Town is Jon Aas
    Norvik was founded by Arne Lund | Norvik was founded by Karin Maria Holst
    Per Moen holds the rank of captain | Per Moen holds the rank of major
    There is no boy kicking a ball | A boy is kicking a red ball
    A cook is chopping leeks | Nobody is chopping leeks
    The club banks with Triodos | The club banks with Nationwide
    Asha does the payroll | Milan does the payroll now
    The ladder is in the garage | The ladder hangs behind the shed now
    I ride a Brompton to work | Sold the Brompton, the tram is quicker
    Our cleaner is Dorota | Dorota quit last week
    Invoices are sent from FreshBooks | Dropped FreshBooks for Wave
    I am on the fire warden list | I'm no longer a fire warden
    User sings in the chapel choir on Sundays | I left the choir
    I'm on the school governors' board | Stepped down from the board of governors
    The roofer comes on 3 June | Correction: the roofer has moved the job from 3 June to 17 June
    Roofer: 3 June, before lunch | The roofer's visit is on 17 June, not 3 June
    The hall holds 200 people | Hall capacity was cut from 200 to 160 after the inspection
    The gym costs £30 a month | Gym membership is £36 a month, up from £30
    Piano is at 4pm | Piano lessons start at 5pm (was 4pm)
    We have 5 goats | The herd is down to 3 goats
    I live at 9 Quarry Lane | Home address: 27 Bell Street
    The newsletter goes out on Mondays | We send the newsletter every Thursday
    Parking permit: £80 a year | I pay £95 annually for the parking permit
    My physio is Lars Eng | Noor Haddad is the physio I see
    Photos are backed up to iCloud | Photo backups land in Dropbox instead
    The safe code is 2210 | Reset the safe, it opens with 7745
    My allotment is plot 12 | Swapped to allotment plot 30
    The date the roofer comes is 3 June | The roofer has put the job back from 3 June to 17 June
    The glazier comes on 5 March | Update: the glazier rescheduled the fitting from 5 March to 2 April
    Budget for the trip is £900 with flights | Raised the trip limit from £900 to £1,200
"""
NEAR_MISSES = """
    The resolver runs on 172.16.0.2 | The fallback resolver runs on 172.16.0.3
    User is allergic to Penicillin | User is allergic to Ibuprofen
    The kitchen radiator is set to 19 C | The bedroom radiator is set to 17 C
    Paid the plumber £80 | Paid the plumber £120
    Blood pressure on 3 May: 130/85 | Blood pressure on 9 June: 122/80
    Invoice 1041 is for £300 | Invoice 1042 is for £450
    Anna's dentist is Dr Holm | Piet's dentist is Dr Sato
    User speaks French | User speaks Polish
    User uses Python for scripts | User uses Go for services
    User doesn't drink coffee | Sven drinks coffee
    User doesn't drink coffee after 3pm | User drinks coffee
    User doesn't eat red meat | User eats meat
    User visited Rome | User visited Oslo
    User went to Rome | User went to Oslo
    User is going to Rome in May | User is going to Oslo in August
    Meeting with Olga on Monday | Meeting with Chen on Monday
    The minimum order is £20 | The maximum order is £500
    The laptop has 16 GB of RAM | The laptop has 512 GB of storage
    The laptop has 16 GB of RAM | The desktop has 64 GB of RAM
    User takes aspirin 75 mg | User takes ramipril 5 mg
    Moved Gitlab from host-a to host-b | Redis runs on host-a
    User works with Nadia | User works with Felix
    User has a cat named Miso | User has a cat named Tofu
    The car is red | The car is fast
    The car is insured with Avon Mutual | The car is serviced by Kemp Motors
    Redis runs on host-a | Redis runs on Debian
    Kim lives in Leeds | Kim works in York
    User used to live in Leeds | User lives in York
    User lived in Leeds | User lives in York
    User might move to Berlin | User lives in Hamburg
    The cafe is open on Saturdays | The cafe is closed on Sundays
    User's salary is £50,000 | User's bonus is £4,000
    The flight to Oslo costs £90 | The flight to Rome costs £140
    The dog weighs 20 kg | The dog eats 300 g a day
    Ben is a teacher | Ben is a father
    Ben is a teacher | Ben's wife is a doctor
    User prefers tea | User prefers window seats
    User prefers Python for scripting | User prefers Rust for systems work
    Note: call Anya | Note: email Boris
    Cancelled the dentist appointment | User's dentist is Dr Holm
    Removed the old drive from host-a | host-a runs Debian
    The app depends on Redis | The app depends on Kafka
    The 2025 budget is $40,000 | The 2026 budget is $55,000
    The budget for 2025 is $40,000 | The budget for 2026 is $55,000
    Q1 revenue: $2.1m | Q2 revenue: $2.4m
    Lena is in Paris on Monday | Lena is in Milan on Friday
    The book is available on Kindle | The book is available on Audible
    User subscribes to Spotify | User subscribes to Audible
    User listens to Radiohead | User listens to Portishead
    Dentist appointment on 3 March | Dentist appointment on 9 September
    The server uses 40 GB of disk | The server has 500 GB of disk
    Tickets cost £12 for adults | Tickets cost £6 for children
    Jonas wohnt in Bremen | Petra wohnt in Kassel
    Die Miete beträgt 900 Euro | Die Kaution beträgt 1800 Euro
    Soy alérgico al polen | Soy alérgico al marisco
    我喜欢咖啡。 | 我喜欢茶。
    Am 3. Mai wog ich 80 kg | Am 9. Juni wog ich 78 kg
    User lives in Leeds | User lived in Leeds
    The flight goes from Oslo to Rome | The flight goes from Rome to Oslo
    The greenhouse heater comes on at 4 degrees | The greenhouse vent opens at 25 degrees
    Odile's piano lesson is on Tuesday | Odile's swimming lesson is on Friday
    The van's MOT is due on 3 April | The van's insurance is due on 9 May
    The van cost £9,000 | Van insurance is £600 a year
    Client Arden pays £400 a day | Client Bexley pays £450 a day
    Arden pays within 30 days | The Arden contract runs for 6 months
    The website is hosted on Netlify | The website is built with Astro
    The website is hosted on Netlify | The website now uses Plausible
    The website uses Tailwind | The website now uses Plausible
    The API runs on port 8000 | The API metrics are on port 9100
    The API times out after 30 seconds | The API caches responses for 5 minutes
    Staging runs Postgres 14 | Production runs Postgres 16
    Kaito owns the search service | Kaito owns the billing service
    Kaito is on the platform team | Mirela is on the platform team
    Isla has ballet on Mondays | Isla has football on Saturdays
    Isla is 6 | Isla is 115 cm tall
    Bruno gets 200 g of food in the morning | Bruno gets 150 g of food in the evening
    Takes 10 mg of prednisolone in the morning | Takes 5 mg of prednisolone at night
    The course starts on 5 September | The course ends on 12 December
    Check-in is at 15:00 | Check-out is at 11:00
    Sunny Gym fee: £30 | Sunny Gym deposit: £50
    User stopped eating sugar | User takes sugar-free gum on flights
    User no longer works at Initech | User's pension from Initech is worth £20,000
    User no longer works at Initech | Bob works at Initech
    User doesn't like Paris | User lives in Paris
    Never deploy on Fridays | Deploys go out on Tuesdays
    Don't use colours in scripts | Use shellcheck on scripts
    Mum doesn't drive at night | Mum drives to the shops
    The printer doesn't print in colour | The printer prints double-sided
    weight 12 March: 80 kg | weight 19 March: 79 kg
    The oil was changed at 40,000 miles | The oil was changed at 50,000 miles
    Replaced the smoke alarm battery on 3 May | Replaced the smoke alarm battery on 9 November
    Replaced the kitchen tap | The kitchen tap is a Grohe
    Moved £200 to savings on 1 May | Moved £300 to savings on 1 June
    User is from Ghana | User is in Toronto
    User is in the Harbour Choir | User is in the Green Party
    User goes to Tesco | User goes to Pilates
    Photos are backed up to iCloud | Photos are edited in Lightroom
    The app is written in Go | The app is deployed in Frankfurt
    Zoe was born in Cork | Zoe was born in 1990
    Zoe was raised in Cork | Zoe lives in Dublin
    User's favourite film is Alien | User's favourite book is Dune
    User's name is Robin | User's cat's name is Pip
    The password is long | The password is in Bitwarden
    My job is stressful | My job is well paid
    Lea is a Rust developer | Lea is a Go developer
    The flat has 2 bedrooms | The flat has 3 windows
    Rent is due on the 1st | Rent is £900
    Der Drucker steht im Büro | Der Drucker ist von Canon
    Ana va a Madrid | Luis va a Sevilla
    J'aime Paris | J'aime Rome
    The aquarium holds 120 litres | Change 30 litres of aquarium water every week
    Hive 1 has 10 frames | Hive 2 has 8 frames
    Dad takes warfarin 5 mg | Dad takes bisoprolol 2.5 mg
    Dad's INR was 2.4 on 3 May | Dad's INR was 3.1 on 17 May
    Dad sees the cardiologist on 4 June | Dad sees the dentist on 9 June
    db-3 has 64 GB of RAM | db-3 has a 2 TB disk
    db-3 is in rack 4 | db-3 is in the Frankfurt region
    Metrics are retained for 15 days | Logs are retained for 30 days
    Sentry alerts go to Slack | Sentry events are stored in Ireland
    The VPN is at 10.8.0.1 | VPN clients get addresses from 10.8.0.100
    The VPN gateway is at 10.8.0.1 | The VPN gateway's public address is 203.0.113.9
    User wakes up at 6:30 | User goes to bed at 23:00
    Theo's school starts at 8:45 | Theo's school finishes at 15:15
    Theo goes to judo on Mondays | Theo goes to Scouts on Fridays
    Theo is allergic to eggs | Theo is not allergic to nuts
    The tenant pays $1,400 a month | The tenant paid a $2,100 deposit
    User has $4,000 in checking | User has $12,000 in savings
    User spends £60 a month on petrol | User spends £200 a month on groceries
    User holds shares in Apple | User holds shares in Nvidia
    User sends money to Nigeria | User sends postcards to Iris
    Lucia sends invoices to Acme | Lucia sends invoices to Bolt
    The app is translated into French | The app is translated into German
    The laptop is connected to the Dell monitor | The laptop is connected to the Anker dock
    User is interested in Roman history | User is interested in Linux
    Lucia is invited to Berlin | Lucia is invited to Prague
    Lucia's friend is Marta | Lucia's friend is Inge
    User cancelled Spotify | Spotify is Lucia's employer
    User stopped drinking coffee | The coffee machine is a Gaggia
    User quit smoking | User's father smokes
    Sold the old bike | User rides a Brompton bike to work
    The flight to Tokyo leaves at 11:20 | The flight to Tokyo lands at 07:05
    The hotel in Kyoto costs ¥12,000 a night | The hotel in Osaka costs ¥9,000 a night
    User now has a standing desk | User has a Herman Miller chair
    User is now learning Spanish | User is learning Python
    User now plays Zelda | User plays Tetris
    The team has 6 engineers | The team has 2 designers
    The meeting is at 10:00 in room 4 | The meeting lasts 30 minutes
    Lunch is at 12:30 | Dinner is at 19:00
    The first payment is £500 | The second payment is £700
    Yara volunteers at a food bank | Yara dropped off some tins at the food bank last week
    Yara urges Tom to chase his plans and not give up | Yara supports Tom in his plans for a bakery
    Tom sees chess as an escape and doesn't get upset over it | Tom practises chess on his computer
    Tom thinks that mentors matter to young players on the pitch | Tom hates not being on the pitch
    A boy is kicking a ball | There is no girl kicking a ball
    Some men are singing | The women are not singing
    A cook is pouring oil into a pan | A cook is removing the oil from a pan
    A girl is sitting on a wall | The tall girl in boots is not sitting on a bench
    A dog is chasing a stick | The dog is not chasing a cat
    The currency of Norway is the krone | The capital of Norway is Oslo
    The publisher of Redwall is Hutchinson | The publisher of Matilda is Jonathan Cape
    The head office of Norvik is in Bergen | The founder of Norvik is Arne Lund
    Dogs are welcome at the Harbour Inn | Dogs are welcome at the Crown Hotel
    Jo does the Monday shift | Jo does the Thursday shift
    The bakery opens at 6:00 on weekdays | The bakery shuts at 14:00 on weekdays
    The hall seats 200 people | The hall has 3 exits
    The build farm has 8 machines | The build farm runs Ubuntu 24.04
    Oskar prefers trains to planes | I prefer planes to trains
    User prefers hardbacks over ebooks for novels | The ebook reader is in the top drawer
    Rosa is 34 and grew up in Cork | Milan has taken over from Rosa as treasurer
    Rosa is allergic to shellfish | The minutes are my job now instead of Rosa's
    The parser is written in Rust | Milan now owns the parser
    The choir sings in Welsh | The choir is now a registered charity
    We accept bank transfers | We no longer accept cash
    My bike takes 28 mm tyres | My bike no longer has a squeak
    My hairdresser is Sam Reed | My mechanic is Sam Okoro
    Access logs are kept for 90 days | Error logs are kept for 14 days
    Adult ticket: £12 | Child ticket: £6
    The boiler service costs £90 | The boiler cost £2,400
    My locker is number 14 | Asha's locker is number 31
    Dr Lund prescribed the inhaler | Dr Lund has retired
    User goes to Aldi | User goes to Zumba
    The shop's site is built with Hugo | The shop's site now has a Welsh version
    Anneke has a cat called Miso | Anneke has a dog called Pepper
    Stopped taking the bus to work | The bus stop is outside the library
    I sold my old camera | My phone has a good camera
    Left Norvik in May | Norvik makes ship engines
    The gate code is 4412 | The alarm code is 9031
    Gas comes from Norvik Energy | Water comes from Anglian
    Emails are answered within 2 days | Refunds are paid within 14 days
    The piano tuner's visit is on 3 June | The roofer has moved the visit from 3 June to 17 June
    The roofer is paid on 30 June | The roofer has moved the job from 3 June to 17 June
    The goalkeeper of Halden Town is Per Moen | The striker of Halden Town is Jon Aas
    tennis was invented in the country of France | badminton was invented in the country of India
    Piet is currently reading a crime novel by Ann Cleeves | Piet is currently reading a history book
    The router is at 172.16.0.1 | router: 172.16.0.1
    The warranty lasts 2 years | The warranty lasts 24 months
    User loves hiking | User enjoys hiking
    User bought a sofa | User purchased a couch
    The backup runs at 3am | Backups run at 03:00
    User takes 0.5 g of naproxen | User takes naproxen 500 mg
    Lives in Turin | The user lives in Turin
    User doesn't eat pork | User does not eat pork
    User prefers tea to coffee | User prefers tea over coffee
    The oven goes up to 482 F | The oven goes up to 250 C
"""
CONFLICTS = [
    row
    for table in (CHANGED_VALUES, CHANGED_NAMES, CORRECTIONS, REVERSALS, OTHER_LANGUAGES)
    for row in rows(table)
]


@pytest.mark.parametrize("older, newer, why", CONFLICTS)
def test_a_conflict_is_found_and_quotes_what_differs(older, newer, why):
    assert reported(older, newer) == why
    assert not restates(read_claim(older), read_claim(newer))


@pytest.mark.parametrize("first, second", rows(COMPATIBLE))
def test_facts_that_can_both_hold_are_left_alone(first, second):
    a, b = read_claim(first), read_claim(second)
    assert (difference(a, b), difference(b, a), restates(a, b)) == (None, None, False)


@pytest.mark.parametrize("first, second", rows(RESTATED))
def test_other_words_or_units_restate_and_do_not_conflict(first, second):
    a, b = read_claim(first), read_claim(second)
    assert restates(a, b) and restates(b, a)
    assert difference(a, b) is None
    assert set(a.keys) & set(b.keys)


def test_most_reworded_conflicts_are_found():
    missed = [row for row in rows(REWORDED) if not reported(*row)]
    assert len(missed) <= 0.15 * len(rows(REWORDED)), missed


def test_few_near_misses_raise_an_alarm():
    alarms = [row for row in rows(NEAR_MISSES) if reported(*row)]
    assert len(alarms) <= 0.08 * len(rows(NEAR_MISSES)), alarms


def test_long_facts_that_differ_only_at_the_end_are_not_restatements():
    opening = "The manual covers the boiler. " * 200
    assert not restates(read_claim(opening + "See page 4"), read_claim(opening + "See page 5"))


_WORDS = sorted(set((CHANGED_VALUES + CHANGED_NAMES + REVERSALS + COMPATIBLE).split()))
_ODD = ": , . ; / - 's there not the of and 0 00 1e9 ² ٣ 99:99 1.2.3 1,5 every at pm ° \u0301".split()
texts = st.text(max_size=60) | st.lists(st.sampled_from(_WORDS) | st.sampled_from(_ODD), max_size=12).map(
    " ".join
)


@settings(max_examples=300, deadline=None)
@given(texts, texts)
def test_any_text_is_read_and_never_conflicts_with_itself(first, second):
    a, b = read_claim(first), read_claim(second)
    difference(a, b), restates(a, b)
    assert len(a.keys) <= 8
    assert difference(a, read_claim(first)) is None


@pytest.mark.parametrize(
    "piece", ["1 ", "1,", "a:", "is ", "and the ", "Ana ", "5 kg 7 ", "no longer ", "日", "9"]
)
def test_repetitive_text_is_read_quickly(piece):
    start = time.process_time()
    a, b = read_claim("The size is " + piece * 100_000), read_claim("The size is now 2 " + piece * 100_000)
    difference(a, b), restates(a, b), a.keys
    assert time.process_time() - start < 0.5
