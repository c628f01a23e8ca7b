# Prepares a page of the manual for lowdown to make a man page of: the title becomes NAME, and
# each table becomes a list, since a terminal is too narrow for most. Takes -v name="x - summary".

function split_row(row, cells,    count, i) {
    gsub(/\\\|/, "\001", row)
    gsub(/^\| *| *\| *$/, "", row)
    count = split(row, cells, / *\| */)
    for (i = 1; i <= count; i++)
        gsub(/\001/, "|", cells[i])
    return count
}

/^```/ { in_code = !in_code }
in_code { print; next }

/^# / { print "# NAME\n\n" name "\n\n# DESCRIPTION"; next }
/^## / { print "# " toupper(substr($0, 4)); next }
/^###+ / { print substr($0, 2); next }
/^!\[/ { next }

# A terminal cannot follow a link, so only its words stay.
{
    while (match($0, /\[[^][]*\]\([^)]*\)/)) {
        words = substr($0, RSTART + 1)
        $0 = substr($0, 1, RSTART - 1) substr(words, 1, index(words, "]") - 1) \
            substr($0, RSTART + RLENGTH)
    }
}

/^\|/ {
    if (++table_row == 1)
        split_row($0, headings)
    if (table_row <= 2)
        next
    count = split_row($0, cells)
    text = cells[count]
    for (i = count - 1; i > 1; i--)
        if (cells[i] != "")
            text = "*" headings[i] ":* " cells[i] ". " text
    print cells[1] "\n: " text "\n"
    next
}

{ table_row = 0; print }
