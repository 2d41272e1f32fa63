#pragma once

#include "core/base/text.h"
#include "core/report/recordwriter.h"
#include "ui/session/ledgerviews.h"
#include "ui/session/scancontroller.h"
#include "ui/session/selection.h"
#include "ui/session/watchcontroller.h"

namespace kc::ui {

// Everything that the pages of one server's tab share.
class Instance : public QObject {
    Q_OBJECT
public:
    Instance(Endpoint endpoint, ServerState server, QString title, const Thresholds& thresholds);

    const Endpoint& endpoint() const { return m_endpoint; }
    const ServerState& server() const { return m_server; }
    const QString& title() const { return m_title; }

    ScanController& scan() { return m_scan; }
    WatchController& watch() { return m_watch; }
    LedgerViews& views() { return m_views; }
    Selection& selection() { return m_selection; }

    const Thresholds& thresholds() const { return m_views.query().thresholds; }
    void setThresholds(const Thresholds& thresholds);
    void setFilter(const KeyFilter& filter);
    void filterByPattern(std::optional<PatternFilter> pattern);

    Charset charset() const { return m_charset; }
    void setCharset(Charset charset);
    QString label(std::string_view name) const;
    QString label(const PatternTree::Node& pattern) const;

    // Writes a file on a worker, and says how that went.
    void save(const QString& path, const QString& what, std::function<Status(ExportFile&, const JobControl&)> write);
    QString suggestedFileName(const QString& kind, const QString& suffix) const;

signals:
    void serverChanged();
    void appearanceChanged(); // thresholds, character set or colours
    void notice(const QString& text);
    void problem(const QString& text);

private:
    Endpoint m_endpoint;
    ServerState m_server;
    QString m_title;
    Charset m_charset = Charset::Utf8;
    ScanController m_scan; // first, so that it is the last to let go of the ledger
    WatchController m_watch;
    LedgerViews m_views;
    Selection m_selection;
    std::vector<std::unique_ptr<Job>> m_saves;
};

} // namespace kc::ui
