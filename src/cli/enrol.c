#include "cli/enrol.h"

#include "cli/terminal.h"

bool enrol_approver(NewApprover wanted, GError **error)
{
    g_autofree char *name = approvers_new_name(wanted.name, error);
    g_auto(GStrv) others = name ? approvers_list(error) : NULL;
    if (!others)
        return false;
    bool needs_sponsor = others[0] && !approvers_are_fixed();
    g_autofree char *sponsor = needs_sponsor ? approvers_choose(wanted.sponsor, error) : NULL;
    if (needs_sponsor && !sponsor)
        return false;

    terminal_say(stderr, STYLE_PLAIN,
                 "Making a key for the approver %s. Do not leave it unlocked: "
                 "an empty answer is refused.",
                 name);
    if (sponsor)
        terminal_say(stderr, STYLE_PLAIN, "The third prompt is for %s, who must sign for them.",
                     sponsor);
    g_autofree char *line = approvers_add(&(NewApprover){name, sponsor, wanted.kind}, error);
    if (!line)
        return false;
    g_autofree char *list = approvers_path();
    g_autofree char *key = approvers_key_path(name);
    if (approvers_are_fixed()) {
        terminal_say(stderr, STYLE_PLAIN, "Ask an administrator to add this line to %s", list);
        puts(line);
    } else {
        terminal_say(stderr, STYLE_GREEN, "Added the approver %s, whose key is %s", name, key);
    }
    return true;
}
