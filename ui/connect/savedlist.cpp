#include "ui/connect/savedlist.h"

#include "core/store/connections.h"
#include "core/store/keychain.h"
#include "ui/connect/connectiondialog.h"

namespace kc::ui {

SavedList::SavedList()
    : m_table(new CellTable(
          "saved",
          {{tr("Name"), 17, Qt::AlignLeft}, {tr("Address"), 0, Qt::AlignLeft}, {tr("Access"), 10, Qt::AlignLeft}}))
{
    m_table->setAccessibleName(tr("Saved connections"));
    m_table->setEmptyText(tr("None yet. A saved connection can use TLS, SSH or Sentinel."));
    m_remark->setObjectName("savedRemark");
    m_problem->setObjectName("savedProblem");
    QPushButton* add = makeButton(tr("New…"), "addSaved");
    QVBoxLayout* contents = column({makeHeading(tr("Saved connections"), 1.15)});
    contents->addWidget(m_table, 1);
    contents->addWidget(m_remark);
    contents->addWidget(m_problem);
    contents->addLayout(row({m_open, m_edit, m_remove, nullptr, add}));
    setLayout(column({makeCard(contents)}));
    m_remark->hide();

    const auto open = [this] {
        if (const Profile* profile = chosen())
            emit openWanted(*profile);
    };
    connect(m_table, &CellTable::rowPicked, this, [this](int row) {
        m_chosenId = m_profiles.at(static_cast<size_t>(row)).id;
        showProfiles();
    });
    connect(m_table, &CellTable::activated, this, open);
    connect(m_open, &QPushButton::clicked, this, open);
    connect(m_edit, &QPushButton::clicked, this, [this] { edit(*chosen()); });
    connect(m_remove, &QPushButton::clicked, this, &SavedList::removeChosen);
    connect(add, &QPushButton::clicked, this, &SavedList::addWanted);
}

void SavedList::showEvent(QShowEvent* /*event*/)
{
    reload();
}

void SavedList::reload()
{
    const auto profiles = connections::list();
    m_profiles = profiles.value_or(std::vector<Profile>());
    showIfAny(*m_problem, profiles ? QString() : profiles.error().message);
    if (!chosen() && !m_profiles.empty())
        m_chosenId = m_profiles[0].id;
    showProfiles();
}

void SavedList::showProfiles()
{
    CellRows rows;
    for (const Profile& profile : m_profiles) {
        Cell name = Cell::name(profile.name);
        name.color = profile.color.isEmpty() ? QColor(Qt::transparent) : QColor(profile.color);
        const QString way =
            profile.sshHost.isEmpty() ? profile.url : tr("%1 through %2").arg(profile.url, profile.sshHost);
        rows.push_back({name,
                        {way, way, Cell::Look::Muted},
                        profile.writable ? Cell{tr("writable")} : Cell::muted(tr("read-only"))});
    }
    m_table->setRows(std::move(rows), chosen() ? static_cast<int>(chosen() - m_profiles.data()) : -1);
    for (QPushButton* button : {m_open, m_edit, m_remove})
        button->setEnabled(chosen() != nullptr);
}

const Profile* SavedList::chosen() const
{
    const auto found = std::ranges::find(m_profiles, m_chosenId, &Profile::id);
    return found == m_profiles.end() ? nullptr : &*found;
}

void SavedList::edit(const Profile& profile, const Secrets& typed)
{
    auto* dialog = new ConnectionDialog(profile, typed, this);
    connect(dialog, &ConnectionDialog::saved, this, [this](const Profile& stored, const QString& remark) {
        m_chosenId = stored.id;
        reload();
        showIfAny(*m_remark, remark);
    });
    dialog->open();
}

void SavedList::removeChosen()
{
    const Profile profile = *chosen();
    askConsent(this, tr("Remove “%1” and its stored password? The server is not touched.").arg(profile.name),
               tr("Remove"), [this, profile] {
                   if (const Status removed = connections::remove(profile); !removed) {
                       showIfAny(*m_problem, removed.error().message);
                       return;
                   }
                   keychain::forget(profile, this, [] {});
                   reload();
               });
}

} // namespace kc::ui
