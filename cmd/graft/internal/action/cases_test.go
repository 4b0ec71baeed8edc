package action

import "testing"

func TestAChangeToCasesAloneIsJudged(t *testing.T) {
	f := setup(t, project())
	p := f.openPull(files{"review.test.yml": "cases:\n- name: hello @octocat\n  expect: {path: [ReviewWriter, ReviewWriter]}\n"})
	has(t, f.judge(p, nil).exits(1).log, "file=review.test.yml,line=3")
	comment := only(t, p.Comments).GetBody()
	has(t, comment, "case `hello @octocat` takes another path")
	has(t, comment, "expected path: `ReviewWriter -> ReviewWriter`<br>actual path:")
	has(t, comment, "0 of 1 case passed")
	f.judge(p, with{"dry-run": "false"}).exits(0)
}
