# Four rules of thumb vote on five e-mails, and each mistake halves a rule's weight.
# a4 looks perfect until it misses the shouting e-mail with no link, so it ties with a1.
command: predict
title: Which rule spots spam?
data:
  - {sender: Government.com, subject: SSN Request, message: "Renew here: link", spam: 1}
  - {sender: Friend, subject: Cool Video, message: "Watch this: link", spam: 0}
  - {sender: College, subject: College Newsletter, message: Term dates, spam: 0}
  - {sender: Money Inc., subject: EZ MONEY, message: CALL NOW, spam: 1}
  - {sender: News.com, subject: Breaking News!, message: "See the video: link", spam: 1}
target: spam
hypotheses:
  a1: sender not in ["Friend"]     # not from a contact
  a2: isupper(subject)
  a3: contains(message, "link")
  a4: a1 and a3
beta: 1/2
expect:
  - best_loss == 1 and abs(total_loss - 737/420) < 1e-12
